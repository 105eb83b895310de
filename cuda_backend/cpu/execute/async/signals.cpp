#include "cuda_backend/cpu/execute/async/signals.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "core/analysis/matrix/matrix_forms.h"
#include "cuda_backend/cpu/execute/access/shared_places.h"

namespace wg::engine::cpu {
namespace {

enum SignalOperand : std::size_t { kBarrier, kNumber, kOutcome };

using LaneWords = std::array<U32, kWarpSize>;

U64 barrier_address(const Op& op, U32 lane, WarpState& warp) {
  return read_lane<U64>(warp.operand(op, kBarrier), lane);
}

LaneWords numbers_of(const Op& op, WarpState& warp) {
  LaneWords numbers;
  std::memcpy(numbers.data(), warp.operand(op, kNumber), sizeof numbers);
  return numbers;
}

struct FoundBarrier {
  ClusterAddress place;
  MemoryBarrier* barrier = nullptr;
};

FoundBarrier find_barrier(U64 generic, const Op& op, U32 lane, const WarpState& warp, const Turn& turn) {
  const std::optional<ClusterAddress> place = shared_place(generic, op, turn.block);
  if (!place) throw warp.failure(turn, op, 1U << lane, BlockFailure::Cause::MisplacedBarrier);
  // The block may have ended. The last arrival of many a product goes to one that is about to, so that is let pass.
  std::map<U32, MemoryBarrier>& barriers = block_of_rank(place->rank, op, 1U << lane, warp, turn).memory_barriers;
  if (const auto found = barriers.find(place->offset); found != barriers.end()) return {*place, &found->second};
  throw warp.failure(
      turn, op, 1U << lane,
      place->rank == turn.block.rank ? BlockFailure::Cause::NoBarrier : BlockFailure::Cause::NoRemoteBarrier);
}

/// Calls `visit` with each lane and its barrier, and returns where those are. Most lanes name the same one.
template <class Visit>
LaneAddresses for_each_barrier(const Op& op, LaneMask lanes, WarpState& warp, const Turn& turn, Visit visit) {
  LaneAddresses places{};
  FoundBarrier found;
  U64 known = 0;
  for (; lanes != 0; lanes &= lanes - 1) {
    const U32 lane = std::countr_zero(lanes);
    const U64 address = barrier_address(op, lane, warp);
    if (found.barrier == nullptr || address != known) found = find_barrier(known = address, op, lane, warp, turn);
    places[lane] = found.place.bits();
    visit(lane, *found.barrier);
  }
  return places;
}

void initialise_barriers(const Op& op, LaneMask lanes, WarpState& warp, const Turn& turn) {
  const LaneWords counts = numbers_of(op, warp);
  BlockState& block = turn.block;
  LaneAddresses places{};
  const LaneMask left_out = lanes_where(lanes, [&](U32 lane) {
    const std::optional<ClusterAddress> place = shared_place(barrier_address(op, lane, warp), op, block);
    if (!place || place->rank != block.rank || place->offset % sizeof(U64) != 0)
      throw warp.failure(turn, op, 1U << lane, BlockFailure::Cause::MisplacedBarrier);
    places[lane] = place->bits();
    if (!check_shared_bounds(*place, sizeof(U64), turn.launch.reach[op.site], op, 1U << lane, warp, turn)) return true;
    block.memory_barriers.insert_or_assign(place->offset, MemoryBarrier(counts[lane], block.shared, block.copies));
    return false;
  });
  warp.note_operands(turn, op.site, lanes, places, counts, left_out);
}

void signal_in_memory(const Op& op, SignalMode mode, LaneMask lanes, WarpState& warp, const Turn& turn) {
  using enum SignalMode::Deed;
  const LaneWords numbers = numbers_of(op, warp);
  const LaneAddresses places = for_each_barrier(op, lanes, warp, turn, [&](U32 lane, MemoryBarrier& barrier) {
    const U32 number = numbers[lane];
    if (mode.deed == Invalidate) return barrier.deliver_all();
    if (mode.deed == ExpectBytes) return barrier.expect(number);
    if (mode.deed == CompleteBytes) return barrier.expect(-S64{number});
    if (mode.deed == AttachCopies || mode.deed == ArriveWithCopies) {
      barrier.hold_back_copies(warp.number(), 1U << lane);
      return barrier.arrive(mode.deed == ArriveWithCopies ? 1 : 0, false);
    }
    if (mode.deed == ArriveExpecting) barrier.expect(number);
    const ArrivalState state{static_cast<U32>(barrier.missing_arrivals()), barrier.phase()};
    write_lane(warp.operand(op, kOutcome), lane, std::bit_cast<U64>(state));
    barrier.arrive(mode.deed == Arrive ? number : 1, mode.drops);
  });
  if (mode.deed == Invalidate)
    for_each_lane(lanes, [&](U32 lane) { turn.block.memory_barriers.erase(ClusterAddress::of(places[lane]).offset); });
  warp.note_operands(turn, op.site, lanes, places, numbers);
}

bool reaches_other_block(const Op& op, LaneMask lanes, WarpState& warp, const BlockState& block) {
  return block.has_neighbours() && op.space != Space::Shared &&
         lanes_where(lanes, [&](U32 lane) {
           return ClusterAddress::of(barrier_address(op, lane, warp)).rank != block.rank;
         }) != 0;
}

/// A GPU runs a warpgroup's product in all four warps together, and kernels rely on that: one thread that has waited
/// for it hands the tiles back for all.
bool has_group_caught_up(const BlockState& block, U32 warp) {
  const U32 first = warp - warp % kWarpgroupWarps;
  const auto group =
      std::span(block.products).subspan(first, std::min<U64>(kWarpgroupWarps, block.products.size() - first));
  return std::ranges::min(group) >= block.products[warp];
}

std::string amount_text(S64 count, std::string_view unit) {
  return fmt::format("{} {}{}", std::abs(count), unit, std::abs(count) == 1 ? "" : "s");
}

std::string lack_text(const MemoryBarrier& barrier) {
  const S64 bytes = barrier.missing_bytes();
  const S64 arrivals = barrier.missing_arrivals();
  if (bytes < 0) return fmt::format("has had {} more than expect_tx announced", amount_text(bytes, "byte"));
  if (arrivals < 0) return fmt::format("has had {} too many", amount_text(arrivals, "arrival"));
  if (bytes == 0) return "lacks " + amount_text(arrivals, "arrival");
  return fmt::format("lacks {}{} of those that expect_tx announced",
                     arrivals == 0 ? "" : amount_text(arrivals, "arrival") + ", and ", amount_text(bytes, "byte"));
}

}  // namespace

bool execute_signal(const Op& op, LaneMask lanes, WarpState& warp, const Turn& turn) {
  using enum SignalMode::Deed;
  const auto mode = std::bit_cast<SignalMode>(op.operands.mode);
  BlockState& block = turn.block;
  const bool is_in_memory = mode.deed < ArriveInCluster;
  const bool tells_others = is_in_memory ? reaches_other_block(op, lanes, warp, block) : mode.deed == ArriveInCluster;
  if (tells_others && !turn.show_stores_to_cluster()) return false;
  block.cluster.failed_tries = 0;
  if (is_in_memory) {
    mode.deed == Initialise ? initialise_barriers(op, lanes, warp, turn)
                            : signal_in_memory(op, mode, lanes, warp, turn);
    return true;
  }
  if (mode.deed == ArriveInCluster) block.cluster.barrier.arrive(block.rank, warp.number(), lanes);
  if (mode.deed == CommitCopies) block.copies[warp.number()].commit(lanes);
  warp.note_operands(turn, op.site, lanes, {}, numbers_of(op, warp));
  return true;
}

bool only_tries(const Op& op) { return static_cast<Awaited>(op.operands.mode) <= Awaited::State; }

LaneMask lanes_let_through(const Op& op, LaneMask lanes, WarpState& warp, const Turn& turn) {
  const auto awaited = static_cast<Awaited>(op.operands.mode);
  const BlockState& block = turn.block;
  if (awaited == Awaited::Cluster) return lanes & ~block.cluster.barrier.arrived(block.rank, warp.number());
  if (awaited == Awaited::Products) return has_group_caught_up(block, warp.number()) ? lanes : 0;
  if (!only_tries(op)) return lanes;
  const std::byte* numbers = warp.operand(op, kNumber);
  LaneMask through = 0;
  for_each_barrier(op, lanes, warp, turn, [&](U32 lane, const MemoryBarrier& barrier) {
    const U32 phase = awaited == Awaited::Parity ? read_lane<U32>(numbers, lane)
                                                 : std::bit_cast<ArrivalState>(read_lane<U64>(numbers, lane)).phase;
    through |= LaneMask{barrier.has_ended(phase)} << lane;
  });
  return through;
}

void finish_wait(const Op& op, LaneMask lanes, WarpState& warp, const Turn& turn) {
  const auto awaited = static_cast<Awaited>(op.operands.mode);
  const LaneWords numbers = awaited == Awaited::State ? LaneWords{} : numbers_of(op, warp);
  LaneAddresses places{};
  if (only_tries(op)) {
    places = for_each_barrier(op, lanes, warp, turn, [](U32, MemoryBarrier& barrier) { barrier.deliver(); });
    write_predicate(warp.operand(op, kOutcome), kAllLanes, lanes);
  } else if (awaited == Awaited::Copies) {
    turn.block.copies[warp.number()].finish_groups(lanes, numbers[std::countr_zero(lanes)], turn.block.shared);
  }
  warp.note_operands(turn, op.site, lanes, places, numbers);
}

void fail_wait(const Op& op, LaneMask lanes, WarpState& warp) { write_predicate(warp.operand(op, kOutcome), 0, lanes); }

Lack lack_of(const Op& op, LaneMask lanes, WarpState& warp, const Turn& turn) {
  if (static_cast<Awaited>(op.operands.mode) == Awaited::Products)
    return {"for a product that another warp of its warpgroup never starts"};
  if (!only_tries(op)) {
    return {fmt::format("at the cluster's barrier, which lacks {}",
                        amount_text(turn.block.cluster.barrier.missing(), "arrival"))};
  }
  const U32 lane = std::countr_zero(lanes);
  const MemoryBarrier& barrier = *find_barrier(barrier_address(op, lane, warp), op, lane, warp, turn).barrier;
  return {fmt::format("at an mbarrier whose phase {} {}", barrier.phase(), lack_text(barrier)),
          barrier.missing_bytes() != 0};
}

}  // namespace wg::engine::cpu
