#include "core/analysis/races/block_checks.h"

#include <bit>
#include "core/trace/site_traits.h"

namespace wg {

void BlockChecks::start(std::uint64_t block, std::uint32_t warps, std::uint64_t first_shared_byte) {
  order_.start(block, warps);
  shared_.start(first_shared_byte);
  loose_ends_ = block == 0 ? std::optional(LooseEnds()) : std::nullopt;
  first_arrival_.reset();
  local_.start(warps);
  has_fault_ = false;
}

template <class Judge>
void BlockChecks::access(std::uint32_t site, std::uint32_t warp, GridOrder* grid, Judge judge) {
  const SyncRule& rule = (*rules_)[site];
  Stamp stamp = order_.stamp(site, warp, rule.strength);
  if (rule.strength == Strength::Plain || !rules_->has_fences()) return judge(stamp);
  if (rule.fence != FenceScope::None) order_.fence(warp, rule.fence);
  if (traits_of(rule.kind).writes) order_.release(stamp, grid);
  judge(stamp);
  if (traits_of(rule.kind).reads) order_.acquire(warp, grid);
}

void BlockChecks::access_shared(std::uint32_t site, std::uint32_t warp, const WarpAccess& lanes, const Hull& hull) {
  if ((*rules_)[site].used_bytes == 0) return;
  if (loose_ends_) loose_ends_->enter(lanes, (*rules_)[site], warp);
  access(site, warp, nullptr, [&](const Stamp& stamp) { shared_.enter(lanes, hull, stamp); });
}

void BlockChecks::access_global(std::uint32_t site, std::uint32_t warp, const WarpAccess* lanes) {
  access(site, warp, grid_, [&](const Stamp& stamp) {
    if (lanes != nullptr && (*rules_)[site].used_bytes != 0) log.add(*lanes, stamp, order_.of(warp));
  });
}

void BlockChecks::access_local(std::uint32_t site, std::uint32_t warp, const WarpAccess& lanes) {
  const LaneMask unwritten = local_.enter(warp, lanes, (*rules_)[site]);
  if (unwritten == 0 || has_fault_) return;
  const Moment moment = moment_of({site, warp, unwritten}, Space::Local, lanes.address_of(std::countr_zero(unwritten)));
  hazards.add({Hazard::Kind::UnwrittenRead, moment, moment});
}

void BlockChecks::shuffle(LanesAt at, LaneMask present, LaneMask members, const LaneAddresses& sources) {
  if (present == ~LaneMask{0}) return;
  const std::uint32_t first = std::countr_zero(at.lanes);
  LaneMask misled = 0;
  bool is_broadcast = !std::has_single_bit(at.lanes);
  for (LaneMask rest = at.lanes; rest != 0; rest &= rest - 1) {
    const std::uint32_t lane = std::countr_zero(rest);
    if (has_lane(members & ~present, sources[lane])) misled |= 1U << lane;
    is_broadcast = is_broadcast && sources[lane] == sources[first];
  }
  if (is_broadcast && !has_lane(present, sources[first])) misled = at.lanes;
  // When 2, 4, 8 or 16 lanes add up their values, the upper ones fetch what the sum never uses.
  const bool is_tile = std::has_single_bit(static_cast<unsigned>(std::popcount(present)));
  if (misled == 0 || (is_tile && !has_lane(misled, first))) return;
  report(Hazard::Kind::AbsentSource, {at.site, at.warp, misled}, sources[std::countr_zero(misled)]);
}

void BlockChecks::arrive_with_all(LanesAt at) {
  if (!(*rules_)[at.site].is_aligned) return;
  if (!first_arrival_) first_arrival_ = moment_of(at);
  if (first_arrival_->site() != at.site) hazards.add({Hazard::Kind::DifferentBarriers, *first_arrival_, moment_of(at)});
}

void BlockChecks::pass_with_all() {
  order_.pass_together();
  shared_.pass_barrier();
  first_arrival_.reset();
}

void BlockChecks::arrive(LanesAt at, std::uint32_t barrier) {
  order_.arrive(barrier, at.warp);
  if (!(*rules_)[at.site].waits) order_.count_barrier(at.warp);
}

void BlockChecks::pass(std::uint32_t warp, std::uint32_t barrier) {
  order_.pass(barrier, warp);
  order_.count_barrier(warp);
}

Moment BlockChecks::moment_of(LanesAt at, Space space, std::uint64_t address) const {
  const Stamp stamp = order_.stamp(at.site, at.warp, Strength::Plain);
  return {stamp.block, address, at.warp * kWarpSize + std::countr_zero(at.lanes), at.site, stamp.after_barriers, space};
}

void BlockChecks::report(Hazard::Kind kind, LanesAt at, std::uint32_t detail) {
  hazards.add({kind, moment_of(at), moment_of(at), detail});
}

void BlockChecks::report_unwritten(LanesAt at, std::uint64_t global_address) {
  const Moment moment = moment_of(at, Space::Global, global_address);
  hazards.add({Hazard::Kind::UnwrittenRead, moment, moment});
}

}  // namespace wg
