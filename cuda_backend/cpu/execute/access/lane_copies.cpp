#include "cuda_backend/cpu/execute/access/lane_copies.h"

#include <utility>

namespace wg::engine::cpu {

void count_copy(const Op& op, std::uint64_t first, const Turn& turn) {
  Worker& worker = turn.worker;
  if (op.code == Code::Load) {
    worker.copy_source = first;
    return;
  }
  const std::optional<U64> source = std::exchange(worker.copy_source, std::nullopt);
  Worker::Access& load = worker.accesses[op.target - 1];
  CopyCosts& costs = worker.copy_costs.try_emplace(op.site, turn.launch.sites[op.site]).first->second;
  costs.follow({load.pattern, source}, {worker.accesses[op.target].pattern, first});
  worker.tally(op.site - 1, Space::Global) += costs.load();
  worker.tally(op.site, Space::Shared) += costs.store();
  if (RegionUse* use = source ? turn.block.global.find(*source, 1, load.region_hint) : nullptr)
    use->loads.sectors += costs.load().cost;
}

U32 bytes_read(const Op& op, WarpState& warp, U32 lane) {
  return read_lane<U32>(warp.operand(op, 1 + op.components), lane);
}

void clear_unread_bytes(const Op& op, WarpState& warp, LaneMask lanes) {
  for_each_lane(lanes, [&](U32 lane) {
    for (U32 byte = bytes_read(op, warp, lane); byte < op.bytes(); ++byte)
      warp.operand(op, 1 + byte / sizeof(U32))[lane * sizeof(U32) + byte % sizeof(U32)] = std::byte{};
  });
}

void start_copy(const Op& op, WarpState& warp, LaneMask lanes, Places places, BlockState& block) {
  CopyQueue::Copy copy{.lanes = lanes, .bytes = op.bytes()};
  for_each_lane(lanes, [&](U32 lane) {
    copy.offsets[lane] = static_cast<U32>(places[lane] - block.shared.data());
    for (U32 word = 0; word < op.components; ++word)
      write_lane(copy.values[lane].data(), word, read_lane<U32>(warp.operand(op, 1 + word), lane));
  });
  block.copies[warp.number()].start(copy, block.shared);
}

}  // namespace wg::engine::cpu
