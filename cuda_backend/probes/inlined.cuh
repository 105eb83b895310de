// The probes that are pasted into a tallied clone, for whole warps whose request has a cost that is known already.
// They count in registers: lane k of the `tally` holds the requests of row k, and lane k of `costs` what each of them
// cost.
//
// They take no arguments. The instrumenter puts its own registers or constants in place of the %wg_ names.
#pragma once

#include "cuda_backend/probes/quick.cuh"

#define WG_GET(name)                                           \
  [] {                                                         \
    uint32_t value;                                            \
    asm volatile("mov.b32 %0, %%wg_" #name ";" : "=r"(value)); \
    return value;                                              \
  }()
#define WG_SET(name, value) asm volatile("mov.b32 %%wg_" #name ", %0;" ::"r"(value))

namespace wg::probes {

inline constexpr uint32_t kWholeWarp = 0xffffffff;

WG_INLINE uint64_t site_address() {
  uint64_t address;
  asm volatile("mov.b64 %0, %%wg_address;" : "=l"(address));
  return address;
}

WG_INLINE const ParameterRegion& site_target() {
  const uint32_t parameter = WG_GET(parameter);
  return warpglass_control.parameters[parameter];
}

/// Leaves the site to the probes that are called. `holds` is the same in all lanes.
WG_INLINE void miss_unless(bool holds) {
  asm volatile("{ .reg .pred p; setp.eq.u32 p, %0, 0; @p bra.uni wg_missed; }" ::"r"(uint32_t{holds}) : "memory");
}

/// Misses unless all 32 lanes are good, and have one key, in which no bit of `zero_bits` is set.
WG_INLINE void miss_unless_alike(bool is_good, uint32_t key, uint32_t zero_bits) {
  const uint32_t present = WG_GET(present);
  const uint32_t first = __shfl_sync(present, key, 0);
  miss_unless(__all_sync(present, is_good & (present == kWholeWarp) & (key == (first & ~zero_bits))));
}

WG_INLINE void tally_if(bool condition) {
  asm volatile(
      "{ .reg .pred p; setp.ne.u32 p, %0, 0; @p add.u32 %%wg_tally, %%wg_tally, 1; }" ::"r"(uint32_t{condition}));
}

WG_INLINE bool is_among(uint32_t lanes, uint32_t lane) { return (lanes >> lane & 1) != 0; }

/// For a site that is no access. The lane after a branch's own counts the times that it diverged.
WG_PROBE void warpglass_inline_event() {
  const Site site = quick_site(WG_GET(row));
  const uint32_t present = WG_GET(present);
  const uint32_t lane = WG_GET(lane);
  miss_unless(present == kWholeWarp);
  tally_if(lane == site.index);
  if (site.kind() == Kind::Branch) tally_if(!__uni_sync(present, WG_GET(guard) != 0) & (lane == site.index + 1));
}

/// For a global access whose lanes fill whole sectors, in their order.
WG_PROBE void warpglass_inline_coalesced() {
  const Site site = quick_site(WG_GET(index));
  const ParameterRegion& target = site_target();
  const uint64_t address = site_address();
  const uint32_t lane = WG_GET(lane);
  miss_unless_alike(is_within(target, site, address), static_cast<uint32_t>(address) - lane * site.bytes(), 31);
  tally_if(lane == WG_GET(row));
  note_use(target.region, site.writes());
  const uint32_t place = WG_GET(place);
  const Bin bin = bin_of(target, static_cast<uint32_t>(address - target.base));
  WG_REDUCE_IF((lane == 0) | (bin.depth < site.bytes()), "or.b64",
               footprint_of(target.slot, site.writes(), place >> place::kEntryShift), "l"(uint64_t{1} << bin.number));
  if (site.writes()) note_store_end(lane == 31, shard_of(place), site, address);
}

/// For a global load that is the `anchor` moved as a whole, with the same lanes sharing sectors, and each lane still in
/// its `bin` of the footprint.
WG_PROBE void warpglass_inline_moved() {
  const Site site = quick_site(WG_GET(row));
  const ParameterRegion& target = site_target();
  const uint64_t address = site_address();
  const uint64_t distance = address - target.base;
  const auto low = static_cast<uint32_t>(address);
  const uint32_t anchor = WG_GET(anchor);
  // Lanes that move by one distance keep their sectors together if they agree on the carry into the sector's number.
  miss_unless_alike(
      is_within(target, site, address) & (static_cast<uint32_t>(distance) - WG_GET(bin) < target.bin_bytes),
      (low - anchor) * 64 + ((low ^ anchor) & 32), (site.bytes() - 1) * 64);
  tally_if(WG_GET(lane) == site.index);
}

/// For shared, local or constant memory: the `anchor` moved as a whole. Only the `kept` bits of addresses matter.
WG_PROBE void warpglass_inline_window() {
  const Site site = quick_site(WG_GET(row));
  miss_unless_alike(WG_GET(lowest) < WG_GET(limit), (WG_GET(own) - WG_GET(anchor)) & WG_GET(kept),
                    (site.machine_bytes() - 1) | 3);
  tally_if(WG_GET(lane) == site.index);
}

/// Adds `requests` to the counter of this lane's row.
WG_INLINE void credit(Counter& counter, uint32_t requests, uint32_t costs) {
  const uint32_t excess = costs >> outcome::kExcessShift & 0xff;
  const int more_ideal = static_cast<int>(costs) >> outcome::kMoreIdealShift;
  add_if(requests != 0, &counter.requests, requests);
  add_if((requests != 0) & (excess != 0), &counter.excess, uint64_t{requests} * excess);
  add_if((requests != 0) & (more_ideal != 0), &counter.more_ideal, std::int64_t{more_ideal} * requests);
}

/// Follows a quick probe, and makes its request the anchor of the `rows`.
WG_PROBE void warpglass_inline_remember() {
  const Site site = quick_site(0);
  const uint32_t outcome = WG_GET(guard);
  const uint32_t present = WG_GET(present);
  if (present != kWholeWarp) return;
  const uint32_t lane = WG_GET(lane);
  const uint32_t tally = WG_GET(tally);
  const uint32_t costs = WG_GET(costs);
  const bool changes = is_among(WG_GET(rows), lane) & (costs != outcome);
  const uint32_t requests = changes ? tally : 0;
  if (__any_sync(present, requests != 0))
    credit(reinterpret_cast<Counter*>(shard_of(WG_GET(place)))[lane], requests, costs);
  WG_SET(tally, tally - requests);
  WG_SET(costs, changes ? outcome : costs);
  WG_SET(anchor, static_cast<uint32_t>(site_address()));
  if (site.space() != Space::Global) return;
  const ParameterRegion& target = site_target();
  const auto offset = static_cast<uint32_t>(site_address() - target.base);
  WG_SET(bin, offset - bin_of(target, offset).depth);
}

/// Adds this lane's tally to the counters. The masks are the lanes that count divergences, barriers and exits.
WG_INLINE void flush(uint32_t place, uint32_t tally, uint32_t costs, uint32_t divergences, uint32_t barriers,
                     uint32_t exits) {
  const uint32_t lane = lane_id();
  // One word back, `requests` is the `excess` of the row before.
  uint64_t* row = shard_of(place) + (lane * sizeof(Counter) / sizeof(uint64_t) - is_among(divergences, lane));
  credit(*reinterpret_cast<Counter*>(row), tally, costs);
  note_arrivals((tally != 0) & is_among(barriers, lane), lane, uint64_t{tally} * 32);
  note_exits((tally != 0) & is_among(exits, lane), 32);
}

WG_PROBE void warpglass_flush(uint32_t place, uint32_t tally, uint32_t costs, uint32_t divergences, uint32_t barriers,
                              uint32_t exits) {
  flush(place, tally, costs, divergences, barriers, exits);
}

WG_PROBE void warpglass_inline_flush() {
  flush(WG_GET(place), WG_GET(tally), WG_GET(costs), WG_GET(divergences), WG_GET(barriers), WG_GET(exits));
}

}  // namespace wg::probes
