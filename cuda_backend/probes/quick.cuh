// The quick probes, for the common case: nothing is traced, and every lane is within an array that is known ahead. One
// that serves accesses returns its `outcome`; if it has not served them, it has counted nothing, and general probes
// take over.
//
// They vote among __activemask(), since ptxas checks any other mask at length before each vote. Those are the site's
// `present` lanes, unless the lanes of another site have met them in the probe.
#pragma once

#include "cuda_backend/probes/cells.h"
#include "cuda_backend/probes/tools.cuh"

namespace wg::probes {

/// ptxas drops all that the shape rules out.
WG_INLINE Site quick_site(uint32_t index) {
  uint32_t bits;
  asm("mov.u32 %0, WARPGLASS_SHAPE;" : "=r"(bits));
  return {index, bits};
}

WG_INLINE uint64_t* shard_of(uint32_t place) { return shard_at(place & place::kShardMask); }

WG_INLINE bool may_be_quick(Site site, uint32_t place, uint32_t present, uint32_t lanes, uint32_t address) {
  return ((address & (site.bytes() - 1)) | (place & place::kClosely) | (present ^ lanes)) == 0;
}

WG_INLINE bool is_within(const ParameterRegion& target, Site site, uint64_t address) {
  const uint64_t distance = address - target.base;
  return (distance < target.quick_bytes) & (static_cast<uint32_t>(distance) + site.bytes() <= target.quick_bytes);
}

WG_INLINE uint32_t not_served(Site site) {
  if (site.is(shape::kGivesUp)) WG_SETTING(status)->gave_up = 1;
  exit_if(site.is(shape::kGivesUp));
  return 0;
}

WG_INLINE uint32_t outcome_of(Cost cost, uint32_t usual) {
  return outcome::kServed | (cost.actual - cost.ideal) << outcome::kExcessShift |
         (cost.ideal - usual) << outcome::kMoreIdealShift;
}

/// The part of a footprint that an offset lies in.
struct Bin {
  uint32_t number;
  uint32_t depth;  ///< From the part's start.
};

WG_INLINE Bin bin_of(const ParameterRegion& target, uint32_t offset) {
  const uint32_t number = __umulhi(offset, target.bins_per_span);
  const uint32_t depth = offset - number * target.bin_bytes;
  return depth < target.bin_bytes ? Bin{number, depth} : Bin{number + 1, depth - target.bin_bytes};
}

/// Notes the parts of the array that the lanes touch. `before` is the offset of the lane before.
WG_INLINE void note_quick_footprint(const ParameterRegion& target, Site site, uint32_t place, uint32_t lanes,
                                    uint32_t offset, uint32_t before) {
  const uint32_t bin = bin_of(target, offset).number;
  auto* half =
      reinterpret_cast<uint32_t*>(footprint_of(target.slot, site.writes(), place >> place::kEntryShift)) + bin / 32;
  const uint32_t bit = 1U << bin % 32;
  const bool is_first = leads(lanes) || before - bin * target.bin_bytes >= target.bin_bytes;
  if ((*half & bit) != 0 || !is_first) return;
  WG_REDUCE("or.b32", half, "r"(bit));
  note_use(target.region, site.writes());
}

WG_PROBE uint32_t warpglass_quick_global(uint32_t row, uint32_t place, uint32_t present, uint64_t address,
                                         uint32_t parameter, uint32_t index) {
  const Site site = quick_site(index);
  const ParameterRegion& target = warpglass_control.parameters[parameter];
  const auto offset = static_cast<uint32_t>(address - target.base);
  const auto low = static_cast<uint32_t>(address);
  const uint32_t lanes = __activemask();
  if (!__all_sync(lanes, is_within(target, site, address) & may_be_quick(site, place, present, lanes, low)))
    return not_served(site);
  uint32_t result = outcome::kServed;
  if (!counting()) {
    if (!site.is(shape::kGivesUp) && noting_cells() &&
        __any_sync(lanes, may_touch_cell(warpglass_control.sieves[parameter], offset, site.bytes())))
      return 0;
    note_use(target.region, site.writes());
  } else {
    const uint32_t bytes = site.machine_bytes() != 0 ? site.machine_bytes() : site.bytes();
    const GlobalRequest request = global_request(lanes, low & ~(bytes - 1), bytes);
    if (site.machine_bytes() != 0) count(shard_of(place), row, lanes, request.cost, bytes);
    result = outcome_of(request.cost, bytes);
    note_quick_footprint(
        target, site, place, lanes, offset,
        bytes == site.bytes() ? request.previous - (low - offset) : __shfl_sync(lanes, offset, lane_before(lanes)));
    if (site.writes()) {
      const bool rises = request.rises && bytes == site.bytes() && low >= offset;
      note_store_end(
          rises ? lanes >> lane_id() == 1 : address + site.bytes() > shard_of(place)[WG_SETTING(ends_word) + index],
          shard_of(place), site, address);
      if (WG_SETTING(marks) != nullptr)
        mark_bytes(mark_of(target.first_mark, target.base, address), address, site.bytes());
    }
  }
  __syncwarp(lanes);
  return result;
}

/// For one access to shared, local or constant memory, or several that cost the same. `lowest` is the offset of the
/// lowest of them in its array, which is good if it is less than `limit`.
WG_PROBE uint32_t warpglass_quick_window(uint32_t row, uint32_t place, uint32_t present, uint32_t address,
                                         uint32_t lowest, uint32_t limit) {
  const Site site = quick_site(row);
  const uint32_t lanes = __activemask();
  if (!__all_sync(lanes, (lowest < limit) & may_be_quick(site, place, present, lanes, address)))
    return not_served(site);
  if (!site.is(shape::kGivesUp) && site.space() == Space::Constant && WG_SETTING(has_constant_jobs) != 0) return 0;
  const uint32_t bytes = site.machine_bytes();
  if (bytes == 0 || !counting()) return outcome::kServed;
  const Cost cost = window_cost(site, site.space(), lanes, address & ~(bytes - 1));
  count(shard_of(place), row, lanes, cost, usual_ideal(site.space(), bytes));
  __syncwarp(lanes);
  return outcome_of(cost, usual_ideal(site.space(), bytes));
}

/// For a site that is no access, and that all of `lanes` carry out. `jumps` is a branch's condition.
WG_PROBE void warpglass_quick_event(uint32_t row, uint32_t place, uint32_t lanes, uint32_t jumps) {
  const Site site = quick_site(row);
  if (!counting()) return;
  const uint32_t together = __activemask();
  const uint32_t jumping = site.kind() == Kind::Branch ? __ballot_sync(together, jumps != 0) & lanes : 0;
  count_event(shard_of(place), row, site, lanes, jumping);
  __syncwarp(together);
}

}  // namespace wg::probes
