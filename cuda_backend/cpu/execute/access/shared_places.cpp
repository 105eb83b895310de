#include "cuda_backend/cpu/execute/access/shared_places.h"

#include <algorithm>

namespace wg::engine::cpu {

BlockState& block_of_rank(std::uint32_t rank, const Op& op, LaneMask lanes, const WarpState& warp, const Turn& turn) {
  const std::vector<BlockState*>& blocks = turn.block.cluster.blocks;
  if (rank >= blocks.size()) throw warp.failure(turn, op, lanes, BlockFailure::Cause::NoSuchBlock);
  return *blocks[rank];
}

BlockState& running_block(std::uint32_t rank, const Op& op, LaneMask lanes, const WarpState& warp, const Turn& turn) {
  BlockState& block = block_of_rank(rank, op, lanes, warp, turn);
  if (block.has_ended) throw warp.failure(turn, op, lanes, BlockFailure::Cause::EndedBlock);
  return block;
}

std::optional<ClusterAddress> shared_place(std::uint64_t generic, const Op& op, const BlockState& block) {
  if (generic - kSharedWindow >= kWindowBytes) return std::nullopt;
  const ClusterAddress place = ClusterAddress::of(generic);
  return op.space == Space::Shared ? ClusterAddress{block.rank, place.offset} : place;
}

bool check_shared_bounds(ClusterAddress place, std::uint64_t bytes, const Reach& reach, const Op& op, LaneMask lanes,
                         const WarpState& warp, const Turn& turn) {
  const bool has_array = reach.confines && reach.space == Space::Shared;
  const U64 begin = has_array ? reach.base : turn.launch.program->shared_start;
  const U64 end = std::min<U64>(has_array ? reach.base + reach.bytes : kWindowBytes, turn.block.shared.size());
  if (place.offset >= begin && place.offset + bytes <= end) return true;
  if (place.offset >= begin) place.offset = std::max(place.offset, static_cast<U32>(end));
  report_shared(place, Problem::OutOfBounds, op, lanes, warp, turn, has_array ? std::optional(begin) : std::nullopt);
  return false;
}

void report_shared(ClusterAddress place, Problem problem, const Op& op, LaneMask lanes, const WarpState& warp,
                   const Turn& turn, std::optional<std::uint64_t> origin) {
  const bool is_own = place.rank == turn.block.rank;
  warp.report(turn, op, lanes, problem, is_own ? Space::Shared : Space::Cluster, is_own ? place.offset : place.bits(),
              origin);
}

}  // namespace wg::engine::cpu
