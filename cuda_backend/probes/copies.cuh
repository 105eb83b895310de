// The probes of asynchronous copies, and the one that takes a trace's values from memory.
#pragma once

#include "core/trace/traced_copy.h"
#include "cuda_backend/probes/general.cuh"

namespace wg::probes {

/// `slot` is 0 in a lane that is not traced.
WG_PROBE void warpglass_rare_keep(uint64_t slot, const unsigned char* from, uint32_t bytes) {
  const uint32_t present = __activemask();
#pragma unroll 1
  for (uint32_t byte = 0; slot != 0 && byte < bytes; ++byte) reinterpret_cast<unsigned char*>(slot)[byte] = from[byte];
  __syncwarp(present);
}

/// These four are the rules of core/analysis/costs/lane_copy.h.
WG_INLINE uint32_t fewest_wavefronts(uint32_t lanes, uint32_t bytes) { return (__popc(lanes) * bytes + 127) / 128; }

WG_INLINE GlobalRequest copy_request(uint32_t reading, uint32_t bytes, bool skips_l1, uint64_t global,
                                     uint32_t shared) {
  if (!skips_l1) return global_request(reading, global, bytes);
  GlobalRequest request{};
  request.sector_leaders =
      __ballot_sync(reading, leads(__match_any_sync(reading, global / 128) & __match_any_sync(reading, shared / 32)));
  const uint32_t sectors = __popc(request.sector_leaders);
  request.cost = {sectors, min(sectors, (__popc(reading) * bytes + 31) / 32)};
  return request;
}

/// Only the lanes of `through_l1` use its banks.
WG_INLINE uint32_t copy_wavefronts(uint32_t writing, uint32_t through_l1, uint32_t bytes, uint32_t global,
                                   uint32_t shared) {
  const uint32_t group = alike(writing, lane_id() * bytes / 128);
  const uint32_t in_l1 = through_l1 & alike(writing, global % 128 / bytes);
  const uint32_t rivals = alike(writing, shared % 128 / bytes) | ((through_l1 >> lane_id() & 1) != 0 ? in_l1 : 0);
  const uint32_t turns = __popc(rivals & group);
  // The lanes of each group that have the most rivals are left.
  uint32_t most = group;
#pragma unroll 1
  for (uint32_t bit = 32; bit != 0; bit /= 2) {
    const uint32_t with_bit = most & __ballot_sync(writing, (turns & bit) != 0);
    if (with_bit != 0) most = with_bit;
  }
  const uint32_t needed = __shfl_sync(writing, turns, first_lane(most));
  return __popc(__ballot_sync(writing, __popc(group & lanes_below()) < needed));
}

WG_INLINE uint32_t wavefronts_from_l2(uint32_t reading, uint64_t global, uint32_t shared) {
  const auto low = static_cast<uint32_t>(global);
  const uint32_t lines = __match_any_sync(reading, global / 128) & __match_any_sync(reading, shared / 128);
  const uint32_t swap = (low ^ shared) / 16 % 8;
  const uint32_t swapped = __ballot_sync(reading, leads(lines & alike(reading, swap)));
  const uint32_t turned =
      __ballot_sync(reading, leads(lines & alike(reading, (shared / 32 - low / 32) % 4 * 2 + swap % 2)));
  const uint32_t fewer = __popc(swapped & lines) <= __popc(turned & lines) ? swapped : turned;
  return __popc(__ballot_sync(reading, (fewer >> lane_id() & 1) != 0));
}

/// Counts both sites of a cp.async, whose first is `index`. A lane reads nothing where `used` is 0.
WG_PROBE void warpglass_rare_count_copy(uint32_t index, uint32_t bytes, uint32_t skips_l1, uint32_t can_fill,
                                        uint32_t present, uint32_t guard, uint32_t used, uint64_t global,
                                        uint64_t shared) {
  if (!counting()) return;
  global &= ~uint64_t{bytes - 1};
  const uint32_t writing = __ballot_sync(present, guard != 0);
  const uint32_t reading = __ballot_sync(present, guard != 0 && used != 0);
  uint64_t* shard = shard_at(own_shard());
  uint32_t from_l2 = 0;
  if (guard != 0 && used != 0) {
    if (skips_l1 != 0) from_l2 = wavefronts_from_l2(reading, global, shared);
    const GlobalRequest request = copy_request(reading, bytes, skips_l1 != 0, global, shared);
    const Region& region = WG_SETTING(regions)[region_at(global)];
    count_traffic(reading, request.sector_leaders, global - region.base < region.bytes ? region.slot : kNoSlot, false);
    count(shard, general_row({index, 0}, Space::Global), reading, request.cost, usual_ideal(Space::Global, bytes));
  }
  __syncwarp(present);
  if (guard != 0) {
    Cost cost{__shfl_sync(writing, from_l2, first_lane(reading != 0 ? reading : writing)),
              skips_l1 != 0 ? fewest_wavefronts(reading, bytes) : 0};
    if (skips_l1 == 0 || can_fill != 0 || reading != writing) {
      cost.actual += copy_wavefronts(writing, skips_l1 != 0 ? 0 : reading, bytes, global, shared);
      cost.ideal += fewest_wavefronts(writing, bytes);
    }
    count(shard, general_row({index + 1, 0}, Space::Shared), writing, cost, usual_ideal(Space::Shared, bytes));
  }
  __syncwarp(present);
}

/// The global side of one lane's copy, which must stay in the allocation in which its array starts.
class GlobalRows {
 public:
  WG_INLINE GlobalRows(uint32_t site, BulkWay way, const CopiedRows& rows, uint64_t start)
      : site_(site),
        kind_(way == BulkWay::Load    ? Kind::Load
              : way == BulkWay::Store ? Kind::Store
                                      : Kind::Atomic),
        rows_(rows),
        index_(region_at(start)),
        region_(WG_SETTING(regions)[index_]),
        allocation_{region_.base, region_.bytes, start - region_.base < region_.bytes} {}

  /// Reports the first byte that is outside.
  WG_INLINE bool check() const {
#pragma unroll 1
    for (uint32_t index = 0; index < rows_.size(); ++index) {
      const CopiedRow row = rows_[index];
      if (row.inside_bytes == 0 || allocation_.hold(row.address, row.inside_bytes)) continue;
      const bool starts_inside = allocation_.hold(row.address, 1);
      report(site_, Problem::OutOfBounds, Space::Global,
             starts_inside ? allocation_.start + allocation_.bytes : row.address, allocation_);
      return false;
    }
    return true;
  }

  WG_INLINE void use() const {
#pragma unroll 1
    for (uint32_t index = 0; index < rows_.size(); ++index) {
      const CopiedRow row = rows_[index];
      if (row.inside_bytes == 0) continue;
      note_use(index_, writes());
      if (counting()) count_row(row);
      if (WG_SETTING(marks) != nullptr || noting_cells()) use_pieces(row);
    }
  }

 private:
  WG_INLINE bool writes() const { return kind_ != Kind::Load; }

  WG_INLINE void count_row(const CopiedRow& row) const {
    uint64_t* shard = shard_at(own_shard());
    const uint64_t last = row.address + row.inside_bytes - 1;
    WG_REDUCE_IF(writes(), "max.u64", shard + WG_SETTING(ends_word) + site_, "l"(last + 1));
    if (region_.slot == kNoSlot) return;
    add(shard + WG_SETTING(traffic_word) + region_.slot * 2 + (writes() ? 1 : 0), last / 32 - row.address / 32 + 1);
    const uint64_t bins = (uint64_t{2} << bin_of(region_, last - region_.base)) -
                          (uint64_t{1} << bin_of(region_, row.address - region_.base));
    uint64_t* footprint = footprint_of(region_.slot, writes(), block_index() >> WG_SETTING(footprint_shift));
    if ((*footprint & bins) != bins) WG_REDUCE("or.b64", footprint, "l"(bins));
  }

  /// As if the lane made one access for each piece of the row.
  WG_INLINE void use_pieces(const CopiedRow& row) const {
    const uint64_t end = row.address + row.inside_bytes;
#pragma unroll 1
    for (uint64_t address = row.address; address < end;) {
      const bool is_whole = address % kBulkCopyUnit == 0 && end - address >= kBulkCopyUnit;
      const uint32_t bytes = is_whole ? kBulkCopyUnit : rows_.map().element_bytes();
      const Site piece{site_, static_cast<uint32_t>(kind_) << shape::kKindShift | bytes << shape::kBytesShift};
      const uint32_t used = (1U << bytes) - 1;
      if (WG_SETTING(marks) != nullptr) use_marks(piece, region_, address, used, allocation_);
      if (noting_cells()) warpglass_use_cells(piece.bits, 1U << lane_id(), index_, address, used);
      address += bytes;
    }
  }

  uint32_t site_;
  Kind kind_;
  const CopiedRows& rows_;
  uint32_t index_;
  const Region& region_;
  Bounds allocation_;
};

WG_INLINE bool check_shared_side(Site site, Bounds bounds, uint32_t address, uint32_t bytes, uint32_t alignment) {
  const ClusterAddress place = ClusterAddress::of(address);
  const bool is_inside = is_within_cluster(site, bounds, place, bytes);
  if (is_inside && address % alignment == 0) return true;
  const bool overruns = !is_inside && bounds.are_known && bounds.hold(place.offset, 1);
  report(site.index, is_inside ? Problem::Misaligned : Problem::OutOfBounds, Space::Shared,
         overruns ? bounds.start + bounds.bytes : place.offset, bounds);
  return false;
}

/// Whether the copy may go ahead.
WG_INLINE bool use_copy(Site site, BulkWay way, const TracedCopy& copy, const CopiedRows& rows, uint32_t shared,
                        Bounds bounds) {
  const bool is_tensor = copy.axes != 0;
  const uint32_t span = (rows.size() - 1) * rows.pitch() + rows[0].bytes;
  if (!check_shared_side(site, bounds, shared, span, is_tensor ? kBoxAlignment : kBulkCopyUnit)) return false;
  if ((copy.other | copy.bytes) % kBulkCopyUnit != 0) {
    report(site.index, Problem::Misaligned, way == BulkWay::BetweenBlocks ? Space::Cluster : Space::Global, copy.other);
    return false;
  }
  if (const int skew = copy.corner[0] * static_cast<int>(rows.map().element_bytes());
      skew % static_cast<int>(kBulkCopyUnit) != 0) {
    report(site.index, Problem::Misaligned, Space::Global, rows.map().base + skew);
    return false;
  }
  if (way == BulkWay::BetweenBlocks)
    return check_shared_side(site, {}, static_cast<uint32_t>(copy.other), span, kBulkCopyUnit);
  const GlobalRows global(site.index, way, rows, is_tensor ? rows.map().base : copy.other);
  if (!global.check()) return false;
  global.use();
  return true;
}

/// `shared` is the event's address, which `start` and `size` confine. For a tensor, `other` is the address of its map.
WG_PROBE uint64_t warpglass_rare_bulk(uint32_t index, uint32_t bits, uint32_t present, uint32_t guard, BulkWay way,
                                      uint32_t shared, uint64_t start, uint64_t size, uint64_t other, uint32_t barrier,
                                      uint32_t bytes, uint32_t multicast, uint32_t axes, int x, int y, int z, int v,
                                      int w) {
  const Site site{index, bits};
  const uint32_t lanes = __ballot_sync(present, guard != 0);
  uint64_t result = 0;
  if (guard != 0) {
    TracedCopy copy{axes != 0 ? 0 : other, barrier, bytes, multicast, axes, {x, y, z, v, w}};
    if (axes != 0) copy.map = *reinterpret_cast<const TensorMapWords*>(other);
    const CopiedRows rows(copy);
    const bool proceed = use_copy(site, way, copy, rows, shared, bounds_of(site, Space::Shared, start, size));
    const uint32_t suppressed = __ballot_sync(lanes, !proceed);
    if (counting()) {
      const uint32_t row = general_row(site, Space::None);
      uint64_t* shard = shard_at(own_shard());
      count(shard, row, lanes, {0, 0}, 0);
      add(&reinterpret_cast<Counter*>(shard)[row].more_ideal, rows.bytes());
    } else if (const uint64_t slot = trace(site, Space::None, lanes, suppressed, shared); slot != 0) {
      *reinterpret_cast<TracedCopy*>(slot) = copy;
    }
    result = proceed ? kProceed : rows.bytes() << kLostBytesShift;
  }
  __syncwarp(present);
  return result;
}

}  // namespace wg::probes
