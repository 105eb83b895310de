// The general probes, which check, count or trace any site.
#pragma once

#include "core/trace/cluster_address.h"
#include "cuda_backend/probes/cells.cuh"
#include "cuda_backend/probes/tools.cuh"

namespace wg::probes {

/// The array that an access must stay in.
struct Bounds {
  uint64_t start = 0;
  uint64_t bytes = 0;
  bool are_known = false;

  WG_INLINE bool hold(uint64_t address, uint32_t width) const {
    return address - start < bytes && bytes - (address - start) >= width;
  }
};

WG_INLINE void report(uint32_t site, Problem problem, Space space, uint64_t address, Bounds bounds = {0, 0, false}) {
  Fault* place = WG_SETTING(faults) + site;
  if (place->problem != Problem::None) return;
  if (bounds.are_known) WG_SETTING(origins)[site] = bounds.start + 1;
  const Fault fault{address, problem, space, thread_index(), block_index()};
  uint64_t words[2];
  memcpy(words, &fault, sizeof fault);
  asm volatile("st.global.v2.u64 [%0], {%1, %2};" ::"l"(__cvta_generic_to_global(place)), "l"(words[0]), "l"(words[1]));
  WG_SETTING(status)->any_fault = 1;
}

/// The index of the last of `count` rising keys that is no greater than `key`, or else 0.
template <class KeyAt>
WG_INLINE uint32_t last_up_to(uint64_t key, uint32_t count, KeyAt key_at) {
  uint32_t low = 0;
#pragma unroll 1
  for (uint32_t span = count; span > 1;) {
    const uint32_t half = span / 2;
    if (key_at(low + half) <= key) low += half;
    span -= half;
  }
  return low;
}

/// The block's place among the traced ones, or their number.
WG_INLINE uint32_t traced_place() {
  const uint32_t count = WG_SETTING(traced_count);
  if (count == 0) return 0;
  const uint64_t* blocks = WG_SETTING(traced_blocks);
  const uint32_t place = last_up_to(block_index(), count, [&](uint32_t index) { return __ldg(blocks + index); });
  return __ldg(blocks + place) == block_index() ? place : count;
}

/// Appends an entry if this block is traced. Returns where this lane's value goes, or 0.
WG_INLINE uint64_t trace(Site site, Space space, uint32_t lanes, uint32_t detail, uint64_t address) {
  const uint32_t traced = WG_SETTING(traced_count);
  const uint32_t place = traced_place();
  if (place == traced) return 0;

  const uint32_t thread = place * block_threads() + thread_index();
  uint32_t& length = WG_SETTING(trace_lengths)[thread];
  const uint32_t number = length;
  if (number <= WG_SETTING(trace_cap)) length = (number + 1) | (site.exits() ? kLaneExited : 0);
  if (number >= WG_SETTING(trace_room)) return 0;

  const uint64_t index = uint64_t{number} * traced * block_threads() + thread;
  auto* entry = reinterpret_cast<TraceEntry*>(WG_SETTING(trace) + index * WG_SETTING(entry_bytes));
  if (leads(lanes)) *entry = {address, static_cast<uint64_t>(clock64()), site.index, lanes, detail, space};
  entry->address = address;
  return reinterpret_cast<uint64_t>(entry + 1);
}

/// A cooperative launch comes with a little memory of the driver's, for the barrier across the grid.
WG_INLINE bool is_grid_workspace(uint64_t address) {
  uint32_t high;
  uint32_t low;
  asm("mov.u32 %0, %%envreg1; mov.u32 %1, %%envreg2;" : "=r"(high), "=r"(low));
  const uint64_t base = uint64_t{high} << 32 | low;
  return base != 0 && address - base < 64;
}

/// The index of the last region that starts at or below the address.
WG_INLINE uint32_t region_at(uint64_t address) {
  const Region* regions = WG_SETTING(regions);
  return last_up_to(address, WG_SETTING(region_count), [&](uint32_t index) { return __ldg(&regions[index].base); });
}

/// The bit of a footprint that stands for an offset.
WG_INLINE uint32_t bin_of(const Region& region, uint64_t offset) {
  // A 64-bit division is slow, and the float estimate is off by one at most.
  const uint64_t bin_bytes = __ldg(&region.bin_bytes);
  uint32_t bin = static_cast<uint32_t>(static_cast<float>(offset) * __ldg(&region.bins_per_byte));
  if (bin * bin_bytes > offset) --bin;
  if ((bin + 1) * bin_bytes <= offset) ++bin;
  return bin;
}

WG_INLINE void note_footprint(const Region& region, uint32_t slot, uint32_t lanes, uint64_t offset, bool writes) {
  const uint32_t bin = bin_of(region, offset);
  const uint32_t key = slot * 64 + bin;
  const bool is_repeat = __shfl_sync(lanes, key, lane_before(lanes)) == key && !leads(lanes);
  if (slot == kNoSlot || is_repeat) return;
  uint64_t* footprint = footprint_of(slot, writes, block_index() >> WG_SETTING(footprint_shift));
  const uint64_t bit = uint64_t{1} << bin;
  if ((*footprint & bit) == 0) WG_REDUCE("or.b64", footprint, "l"(bit));
}

/// `used` has a bit for each byte that counts as accessed.
WG_INLINE void use_marks(Site site, const Region& region, uint64_t address, uint32_t used, Bounds bounds) {
  unsigned char* mark = mark_of(__ldg(&region.first_mark), __ldg(&region.base), address);
  const MarkUse use = WG_SETTING(mark_use);
  const bool marks_reads = use == MarkUse::Reads && !site.writes();
  const bool checks = use == MarkUse::CheckedWrites && site.kind() != Kind::Store && !site.is(shape::kExchange);
  uint32_t written = 0;
  unsigned char* word = mark;
#pragma unroll 1
  for (uint32_t rest = marks_reads || checks ? used << address % kBytesPerMark : 0; rest != 0;
       rest >>= kBytesPerMark, ++word) {
    const uint32_t bits = rest & kWholeMark;
    const uint32_t marked = fresh_byte(word) & bits;
    written |= marked;
    if (marks_reads && marked != bits) add_to_mark(word, bits);
  }
  if (checks && written == 0 && used != 0) report(site.index, Problem::Unwritten, Space::Global, address, bounds);
  if (site.writes() && use != MarkUse::Reads) mark_bytes(mark, address, site.bytes());
}

/// Whether the trace is only for the checks of races and barriers.
WG_INLINE bool traces_order_only() { return WG_SETTING(known_uses) != nullptr; }

WG_INLINE void count_traffic(uint32_t lanes, uint32_t sector_leaders, uint32_t slot, bool writes) {
  const bool one_array = __all_sync(lanes, slot == __shfl_sync(lanes, slot, first_lane(lanes)));
  const uint32_t peers = one_array ? lanes : __match_any_sync(lanes, slot);
  if (slot == kNoSlot || !leads(peers)) return;
  add(shard_at(own_shard()) + WG_SETTING(traffic_word) + slot * 2 + (writes ? 1 : 0), __popc(peers & sector_leaders));
}

WG_INLINE uint32_t general_row(Site site, Space space) {
  const uint32_t plane = kFirstGeneralPlane + (site.is(shape::kGeneric) ? plane_of(space) : 0);
  return kTallyRows + plane * WG_SETTING(site_count) + site.index;
}

/// Counts the request that the machine makes for this access. `slot` is that of a global access's region.
template <Space kSpace>
WG_INLINE void count_access(Site site, uint32_t lanes, uint64_t address, uint32_t slot) {
  const uint32_t bytes = site.machine_bytes();
  if (bytes == 0) return;
  const uint64_t excess = address & (bytes - 1);
  if (site.is(shape::kFusedAcrossTurns)) {
    lanes = __ballot_sync(lanes, excess == 0);
    if (excess != 0) return;
  }
  address -= excess;
  Cost cost;
  if constexpr (kSpace == Space::Global) {
    const GlobalRequest request = global_request(lanes, address, bytes);
    cost = request.cost;
    count_traffic(lanes, request.sector_leaders, slot, site.writes());
  } else {
    cost = window_cost(site, kSpace, lanes, address);
  }
  count(shard_at(own_shard()), general_row(site, kSpace), lanes, cost, usual_ideal(kSpace, bytes));
}

WG_INLINE Bounds bounds_of(Site site, Space space, uint64_t start, uint64_t size) {
  const bool applies = site.space() == space;
  if (site.is(shape::kFromParameter)) {
    const ParameterRegion& target = warpglass_control.parameters[size];
    return {target.base, target.confining_bytes, applies && target.confining_bytes != 0};
  }
  return {space == Space::Shared ? start & WG_SETTING(shared_offset_mask) : start, size,
          applies && site.is(shape::kInVariable)};
}

/// Whether so many bytes at an offset in a block's shared memory lie in their array, or else in what the block has.
WG_INLINE bool is_within_shared(Site site, Bounds bounds, uint64_t offset, uint32_t bytes) {
  if (bounds.are_known) return bounds.hold(offset, bytes);
  const uint32_t begin = site.is(shape::kAvoidsReserved) ? WG_SETTING(shared_begin) : 0;
  const uint32_t end = site.is(shape::kAvoidsReserved) ? WG_SETTING(shared_end) : WG_SETTING(shared_window_end);
  return Bounds{begin, end - begin}.hold(offset, bytes);
}

WG_INLINE bool is_within_cluster(Site site, Bounds bounds, ClusterAddress place, uint32_t bytes) {
  return place.rank < WG_SETTING(cluster_blocks) && is_within_shared(site, bounds, place.offset, bytes);
}

/// The shape says what `start` and `size` are. `used` has a bit for each byte that counts as accessed.
template <Space kSpace>
WG_INLINE uint64_t access(Site site, uint32_t present, bool guard, uint64_t address, uint64_t start, uint64_t size,
                          uint32_t used) {
  const uint32_t lanes = __ballot_sync(present, guard);
  uint64_t result = 0;
  if (guard) {
    const uint32_t bytes = site.bytes();
    const bool is_aligned = (address & (bytes - 1)) == 0;
    if constexpr (kSpace != Space::Global) address = static_cast<uint32_t>(address);
    if constexpr (kSpace == Space::Shared) address &= WG_SETTING(shared_offset_mask);
    const Bounds bounds = bounds_of(site, kSpace == Space::Cluster ? Space::Shared : kSpace, start, size);
    const uint32_t needed = used != 0 ? 32 - __clz(used) : bytes;
    bool inside = !bounds.are_known || bounds.hold(address, needed);
    bool can_race = kSpace == Space::Shared || kSpace == Space::Cluster;
    uint32_t slot = kNoSlot;
    uint32_t index = WG_SETTING(region_count);
    if constexpr (kSpace == Space::Global) {
      index = region_at(address);
      const Region& region = WG_SETTING(regions)[index];
      const Bounds allocation{__ldg(&region.base), __ldg(&region.bytes)};
      if (inside && allocation.hold(address, needed)) {
        can_race = traces_order_only() && WG_SETTING(known_uses)[index].written != 0;
        slot = __ldg(&region.slot);
        note_use(index, site.writes());
        if (WG_SETTING(marks) != nullptr && is_aligned) use_marks(site, region, address, used, bounds);
        if (site.writes() && counting()) {
          uint64_t* shard = shard_at(own_shard());
          note_store_end(address + bytes > shard[WG_SETTING(ends_word) + site.index], shard, site, address);
        }
      } else {
        inside = inside && is_grid_workspace(address);
      }
      __syncwarp(lanes);
      if (counting()) note_footprint(region, slot, lanes, address - allocation.start, site.writes());
    } else if constexpr (kSpace == Space::Shared) {
      inside = is_within_shared(site, bounds, address, needed);
    } else if constexpr (kSpace == Space::Cluster) {
      inside = is_within_cluster(site, bounds, ClusterAddress::of(address), needed);
    }
    const bool proceed = inside && is_aligned;
    const uint32_t suppressed = __ballot_sync(lanes, !proceed);
    if (!proceed && leads(suppressed))
      report(site.index, inside ? Problem::Misaligned : Problem::OutOfBounds, kSpace, address, bounds);
    if (counting()) {
      count_access<kSpace>(site, lanes, address, slot);
    } else if (!noting_cells()) {
      if (!traces_order_only() || __any_sync(lanes, can_race)) result = trace(site, kSpace, lanes, suppressed, address);
    } else if constexpr (kSpace == Space::Global || kSpace == Space::Constant) {
      warpglass_use_cells(site.bits, lanes, index, address, proceed ? used : 0);
    }
    if (proceed) result |= kProceed;
  }
  __syncwarp(present);
  return result;
}

#define WG_ACCESS_PROBE(name, space)                                                                       \
  WG_PROBE uint64_t name(uint32_t site, uint32_t bits, uint32_t present, uint32_t guard, uint64_t address, \
                         uint64_t start, uint64_t size, uint32_t used) {                                   \
    return access<space>({site, bits}, present, guard != 0, address, start, size, used);                   \
  }

WG_ACCESS_PROBE(warpglass_global, Space::Global)
WG_ACCESS_PROBE(warpglass_shared, Space::Shared)
WG_ACCESS_PROBE(warpglass_local, Space::Local)
WG_ACCESS_PROBE(warpglass_constant, Space::Constant)
WG_ACCESS_PROBE(warpglass_rare_cluster, Space::Cluster)

/// Makes one request for each space that the lanes reach. Kernel parameters are in none of them, and pass unseen.
WG_PROBE uint64_t warpglass_generic(uint32_t site, uint32_t bits, uint32_t present, uint32_t guard, uint64_t address,
                                    uint64_t start, uint64_t size, uint32_t used) {
  const void* pointer = reinterpret_cast<const void*>(address);
  const bool shared = guard != 0 && __isShared(pointer);
  const bool local = guard != 0 && __isLocal(pointer);
  const bool constant = guard != 0 && __isConstant(pointer);
  const bool global = guard != 0 && !constant && __isGlobal(pointer) && !__isGridConstant(pointer);
  uint64_t result = guard != 0 && !(shared || local || constant || global) ? kProceed : 0;
  if (__any_sync(present, global)) result |= warpglass_global(site, bits, present, global, address, start, size, used);
  if (__any_sync(present, shared))
    result |= warpglass_shared(site, bits, present, shared, __cvta_generic_to_shared(pointer), start, size, used);
  if (__any_sync(present, local))
    result |= warpglass_local(site, bits, present, local, __cvta_generic_to_local(pointer), start, size, used);
  if (__any_sync(present, constant)) {
    result |= warpglass_constant(site, bits, present, constant, __cvta_generic_to_constant(pointer), start, size, used);
  }
  return result;
}

/// Every site that is no access. `operand` is a branch's condition or index, a barrier's number, or a member mask.
/// `address` is a shuffle's source lane, or the place of a barrier in memory.
WG_PROBE uint64_t warpglass_event(uint32_t index, uint32_t bits, uint32_t present, uint32_t guard, uint32_t operand,
                                  uint32_t address) {
  const Site site{index, bits};
  const uint32_t lanes = __ballot_sync(present, guard != 0);
  uint64_t result = 0;
  if (guard != 0) {
    uint32_t detail = operand;
    if (site.kind() == Kind::Branch) {
      const uint32_t staying = site.is(shape::kIndexed) ? __shfl_sync(lanes, operand, first_lane(lanes)) : 0;
      detail = __ballot_sync(lanes, operand != staying);
    }
    if (site.kind() == Kind::Trap && leads(lanes)) report(index, Problem::Trap, Space::None, 0);
    __syncwarp(lanes);
    if (!counting()) {
      if (!traces_order_only() || site.kind() != Kind::Branch)
        result = trace(site, Space::None, lanes, detail, address);
    } else {
      count_event(shard_at(own_shard()), general_row(site, Space::None), site, lanes, detail);
    }
  }
  __syncwarp(present);
  return result;
}

/// The member mask to use in place of `members`. A GPU may fault on one that leaves out a lane which passes it.
WG_PROBE uint32_t warpglass_members(uint32_t site, uint32_t guard, uint32_t members) {
  const uint32_t present = __activemask();
  const uint32_t outsiders = __ballot_sync(present, guard != 0 && (members >> lane_id() & 1) == 0);
  if (outsiders == 0) return members;
  if (lane_id() == first_lane(outsiders)) report(site, Problem::OutsideMask, Space::None, members);
  __syncwarp(present);
  return __ballot_sync(present, guard != 0);
}

}  // namespace wg::probes
