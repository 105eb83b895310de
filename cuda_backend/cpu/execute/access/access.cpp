#include "cuda_backend/cpu/execute/access/access.h"

#include <atomic>

#include "cuda_backend/cpu/execute/access/lane_copies.h"
#include "cuda_backend/cpu/execute/access/observed_access.h"
#include "cuda_backend/cpu/execute/access/shared_places.h"
#include "cuda_backend/cpu/execute/access/spaces.h"
#include "cuda_backend/cpu/execute/access/transfers.h"
#include "cuda_backend/plan/traced_values.h"

namespace wg::engine::cpu {
namespace {

/// One execution of an access, by lanes that all reach the same space.
class Access {
 public:
  Access(const Op& op, const Frame& frame, WarpState& warp, const Turn& turn, Resolved first)
      : op_(op),
        frame_(frame),
        warp_(warp),
        turn_(turn),
        cache_(turn.worker.accesses[op.target]),
        pattern_(cache_.pattern),
        space_(first.space),
        first_(first.space == Space::Global ? first.address : static_cast<U32>(first.address)),
        is_site_(op.site != kNoSite && first.space != kArgumentSpace) {}

  void run() {
    Tally cost;
    if (op_.is_copy) {
      count_copy(op_, first_, turn_);
    } else if (is_site_) {
      turn_.worker.tally(op_.site, space_) += cost = pattern_.cost(site(), space_, first_);
    }
    is_traced_ = is_site_ && warp_.wants_event();
    if (is_traced_) traced_.fill({});
    if (!serve_all(cost.cost)) serve_each();
    if (op_.is_poll) note_poll();
    if (op_.is_copy && !writes()) clear_unread_bytes(op_, warp_, pattern_.lanes());
    if (is_traced_) record();
  }

 private:
  [[nodiscard]] const Site& site() const { return turn_.launch.sites[op_.site]; }
  [[nodiscard]] bool writes() const { return op_.code != Code::Load; }
  [[nodiscard]] RegionUse::Traffic& traffic(RegionUse& use) const { return writes() ? use.stores : use.loads; }

  void note_poll() const {
    warp_.note_poll(first_ +
                    read_word(warp_.operand(op_, 1), std::countr_zero(pattern_.lanes()), op_.component_bytes == 8));
    if (space_ == Space::Global) turn_.block.cluster.failed_tries = 0;
  }

  [[nodiscard]] U64 address_of(U32 lane) const {
    const U64 address = first_ + pattern_.offsets()[lane];
    return space_ == Space::Global ? address : static_cast<U32>(address);
  }

  [[nodiscard]] LaneAddresses addresses() const {
    LaneAddresses all;
    for (U32 lane = 0; lane < kWarpSize; ++lane) all[lane] = address_of(lane);
    return all;
  }

  [[nodiscard]] Region extent() const {
    if (writes() && space_ != Space::Shared && space_ != Space::Local) return {};
    // The kernel's own code has no business below its local variables.
    return extent_of(space_, is_site_ && frame_.depth == 0 ? frame_.routine->locals_start : 0, frame_, warp_, turn_);
  }

  /// The same for the lane, which may reach another block.
  [[nodiscard]] Region extent_for(U32 lane) const {
    if (space_ != Space::Cluster) return space_ == Space::Global ? Region{} : extent();
    const ClusterAddress start{ClusterAddress::of(address_of(lane)).rank, turn_.launch.program->shared_start};
    std::vector<std::byte>& shared = running_block(start.rank, op_, 1U << lane, warp_, turn_).shared;
    return {start.bits(), shared.size() - start.offset, shared.data() + start.offset};
  }

  /// The array that the lanes must stay in, if the site has one. It has no data.
  [[nodiscard]] std::optional<Region> own_array() const {
    if (!is_site_) return std::nullopt;
    const Reach& reach = turn_.launch.reach[op_.site];
    if (!reach.confines || reach.space != (space_ == Space::Cluster ? Space::Shared : space_)) return std::nullopt;
    return Region{reach.base + (space_ == Space::Local ? frame_.base + frame_.routine->locals_start : 0), reach.bytes};
  }

  /// Those that must lie in the array. A widened load may end in some that nothing uses.
  [[nodiscard]] U32 needed_bytes(U32 lane) const {
    if (op_.is_copy && !writes()) return bytes_read(op_, warp_, lane);
    const U32 used = is_site_ ? used_bytes_of(site()) : 0;
    return used != 0 ? std::bit_width(used) : op_.bytes();
  }

  /// The usual case: all lanes are aligned and within one array.
  bool serve_all(U64 sectors) {
    if (!pattern_.is_aligned(first_, op_.bytes()) || space_ == Space::Cluster) return false;
    const U64 start = first_ + pattern_.lowest();
    const U64 bytes = pattern_.span() + op_.bytes();
    if (const std::optional<Region> own = own_array(); own && !own->holds(start, bytes)) return false;
    if (space_ != Space::Global) {
      const Region region = extent();
      if (!region.holds(start, bytes)) return false;
      observe({pattern_.lanes(), first_, pattern_.offsets().data()}, {start, start + bytes});
      space_ == Space::Local || op_.is_copy ? transfer_lane_by_lane(region, pattern_.lanes())
                                            : transfer_in_place(region, pattern_.lanes());
      return true;
    }
    RegionUse* use = turn_.block.global.find(start, bytes, cache_.region_hint);
    if (use == nullptr) return false;
    RegionUse::Traffic& moved = traffic(*use);
    moved.sectors += sectors;
    const U64 lowest = use->part_at(start);
    const U64 highest = use->part_at(start + pattern_.span());
    moved.parts |= lowest | highest;
    if (((highest - lowest) & ~moved.parts) != 0) mark_parts(*use, pattern_.lanes());
    transfer_global(*use, pattern_.lanes(), {start, start + bytes});
    return true;
  }

  void mark_parts(RegionUse& use, LaneMask lanes) const {
    for_each_lane(lanes, [&](U32 lane) { traffic(use).parts |= use.part_at(address_of(lane)); });
  }

  /// Serves the lanes array by array, and reports those that are in none.
  [[gnu::noinline]] void serve_each() {
    const U32 bytes = op_.bytes();
    const std::optional<Region> own = own_array();
    for (LaneMask rest = pattern_.lanes(); rest != 0;) {
      const U32 leader = std::countr_zero(rest);
      const U64 address = address_of(leader);
      RegionUse* use = space_ == Space::Global
                           ? turn_.block.global.find(address, needed_bytes(leader), cache_.region_hint)
                           : nullptr;
      const Region region = use != nullptr ? use->region() : extent_for(leader);
      const auto is_inside = [&](U32 lane) {
        const U64 at = address_of(lane);
        const U32 needed = needed_bytes(lane);
        return region.holds(at, needed) &&
               (!own || own->holds(space_ == Space::Cluster ? ClusterAddress::of(at).offset : at, needed));
      };
      if (!is_inside(leader) || address % bytes != 0) {
        warp_.report(turn_, op_, rest, is_inside(leader) ? Problem::Misaligned : Problem::OutOfBounds, space_, address,
                     own ? std::optional(own->base) : std::nullopt);
        suppressed_ |= 1U << leader;
        rest &= rest - 1;
        continue;
      }
      LaneOffsets offsets{};
      Hull hull;
      const LaneMask lanes = lanes_where(rest, [&](U32 lane) {
        const U64 at = address_of(lane);
        if (!is_inside(lane) || at % bytes != 0) return false;
        offsets[lane] = static_cast<S64>(at);
        hull.add({at, at + bytes});
        return true;
      });
      rest &= ~lanes;
      const bool overhangs = hull.end > region.base + region.bytes;
      if (use == nullptr) {
        observe({lanes, 0, offsets.data()}, hull);
        overhangs ? load_as_far_as_region(region, lanes) : transfer_lane_by_lane(region, lanes);
        continue;
      }
      if (!op_.is_copy) traffic(*use).sectors += cost_of(machine_request(site(), space_, lanes, addresses())).cost;
      mark_parts(*use, lanes);
      if (overhangs) {
        load_as_far_as_region(region, lanes);
        observe(*use, lanes, hull);
      } else {
        transfer_global(*use, lanes, hull);
      }
    }
    if (op_.code == Code::Store) return;
    for (U32 component = 0; component < op_.components; ++component)
      warp_.fill({op_.operands.offsets[1 + component], op_.component_bytes == 8 ? Width::Wide : Width::Narrow},
                 suppressed_, 0);
  }

  /// Whether the lanes' values lie in memory just as they do in their register.
  [[nodiscard]] bool is_plain_copy(LaneMask lanes) const {
    return lanes == kAllLanes && op_.components == 1 && op_.component_bytes >= 4 &&
           pattern_.has_stride(op_.component_bytes);
  }

  [[nodiscard]] S64 lane_stride() const { return space_ == Space::Local ? warp_.local(1) - warp_.local(0) : 0; }

  /// What lies past the region's end reads as 0.
  void load_as_far_as_region(const Region& region, LaneMask lanes) {
    LaneBytes buffer{};
    const Places staged(buffer);
    for_each_lane(lanes, [&](U32 lane) {
      std::byte* place = region.at(address_of(lane)) + lane * lane_stride();
      const U64 bytes = std::min<U64>(op_.bytes(), region.base + region.bytes - address_of(lane));
      std::memcpy(staged[lane], place, bytes);
      if (space_ == Space::Global) turn_.block.global.pending().overlay(place, {staged[lane], bytes});
    });
    load_lanes(op_, warp_, lanes, staged);
  }

  /// Each lane has local memory of its own; and beside a bad address, the pattern of 32-bit ones may have wrapped.
  void transfer_lane_by_lane(const Region& region, LaneMask lanes) {
    const S64 stride = lane_stride();
    LaneOffsets offsets;
    for (U32 lane = 0; lane < kWarpSize; ++lane)
      offsets[lane] = static_cast<S64>(address_of(lane) - region.base) + lane * stride;
    transfer_at(lanes, {region.data, offsets});
  }

  void transfer_in_place(const Region& region, LaneMask lanes) {
    const U32 leader = std::countr_zero(lanes);
    std::byte* place = region.at(address_of(leader));
    if (op_.code == Code::Load && lanes == kAllLanes && pattern_.has_stride(0))
      return load_broadcast(op_, warp_, place);
    if (op_.code == Code::Atomic || !is_plain_copy(lanes)) {
      if (op_.code == Code::Load && lanes == kAllLanes && load_by_halves(place)) return;
      return transfer_at(lanes, places_in(region, leader));
    }
    std::byte* values = warp_.operand(op_, 1);
    const auto [to, from] = writes() ? std::pair(place, values) : std::pair(values, place);
    op_.component_bytes == 4 ? std::memcpy(to, from, 4 * kWarpSize) : std::memcpy(to, from, 8 * kWarpSize);
  }

  /// For a whole warp, with lane 0 at `place`. False unless each half loads one word, or a row of words.
  [[nodiscard]] bool load_by_halves(const std::byte* place) {
    const bool is_row = pattern_.halves_have_stride(sizeof(U32));
    if (op_.components != 1 || op_.component_bytes != sizeof(U32) || !(is_row || pattern_.halves_have_stride(0)))
      return false;
    for (const U32 first : {0U, kHalfWarp}) {
      const std::byte* from = place + pattern_.offsets()[first];
      std::byte* to = warp_.operand(op_, 1) + first * sizeof(U32);
      if (is_row) {
        std::memcpy(to, from, kHalfWarp * sizeof(U32));
      } else {
        const U32 word = read_lane<U32>(from, 0);
        for (U32 lane = 0; lane < kHalfWarp; ++lane) write_lane(to, lane, word);
      }
    }
    return true;
  }

  [[nodiscard]] Places places_in(const Region& region, U32 good_lane) const {
    Places places(region.at(address_of(good_lane)), pattern_.offsets());
    places.origin -= pattern_.offsets()[good_lane];
    return places;
  }

  void transfer_at(LaneMask lanes, Places places) {
    if (op_.code == Code::Load) return load_lanes(op_, warp_, lanes, places);
    if (op_.is_copy) return start_copy(op_, warp_, lanes, places, turn_.block);
    if (op_.code == Code::Store) return store_lanes(op_, warp_, lanes, places);
    update(lanes, places);
  }

  /// For any space but global memory.
  void observe(const WarpAccess& lanes, const Hull& hull) const {
    if (!is_site_) return;
    const BlockObservers& observers = turn_.block.observers;
    if (const ObserverSet watching = observers.watching(space_))
      observers.tell(watching, {op_, warp_, lanes, hull, nullptr, space_, pattern_});
  }

  void observe(RegionUse& use, LaneMask lanes, const Hull& hull) const {
    if (!is_site_) return;
    const BlockObservers& observers = turn_.block.observers;
    const AccessKind kind = op_.is_ordered ? AccessKind::Ordered : writes() ? AccessKind::Store : AccessKind::Load;
    if (const ObserverSet watching = observers.watching(use, kind))
      observers.tell(watching, {op_, warp_, {lanes, first_, pattern_.offsets().data()}, hull, &use, space_, pattern_});
  }

  void transfer_global(RegionUse& use, LaneMask lanes, const Hull& hull) {
    ++turn_.block.global_accesses;
    if (op_.code == Code::Load) {
      use.may_be_pending(hull.begin, hull.end) ? transfer_through_buffer(use.region(), lanes)
                                               : transfer_in_place(use.region(), lanes);
      return observe(use, lanes, hull);
    }
    observe(use, lanes, hull);
    U64& highest = turn_.worker.store_ends[op_.site];
    highest = std::max(highest, hull.end);
    if (op_.code == Code::Store) use.note_pending(hull.begin, hull.end);
    transfer_through_buffer(use.region(), lanes);
  }

  [[gnu::noinline]] void transfer_through_buffer(const Region& region, LaneMask lanes) {
    const Places places = places_in(region, std::countr_zero(lanes));
    WriteBuffer& pending = turn_.block.global.pending();
    const U32 bytes = op_.bytes();
    LaneBytes buffer;
    const Places staged(buffer);
    if (op_.code == Code::Atomic) {
      for_each_lane(lanes, [&](U32 lane) {
        turn_.exclusive->journal.note(region, places[lane], ((1U << bytes) - 1) << offset_in_sector(places[lane]));
      });
      host_can_write_ = region.kind >= MemoryKind::Managed;
      update(lanes, places);
    } else if (op_.code == Code::Load) {
      for_each_lane(lanes, [&](U32 lane) {
        std::memcpy(staged[lane], places[lane], bytes);
        pending.overlay(places[lane], {staged[lane], bytes});
      });
      load_lanes(op_, warp_, lanes, staged);
    } else if (is_plain_copy(lanes)) {
      pending.write(region, places[0], {warp_.operand(op_, 1), std::size_t{bytes} * kWarpSize});
    } else {
      store_lanes(op_, warp_, lanes, staged);
      for_each_lane(lanes, [&](U32 lane) { pending.write(region, places[lane], {staged[lane], bytes}); });
    }
  }

  void update(LaneMask lanes, Places places) {
    if (op_.component_bytes == 2) return update<U16>(lanes, places);
    op_.component_bytes == 4 ? update<U32>(lanes, places) : update<U64>(lanes, places);
  }

  template <class T>
  [[gnu::noinline]] void update(LaneMask lanes, Places places) {
    for (; lanes != 0; lanes &= lanes - 1) {
      const U32 lane = std::countr_zero(lanes);
      const T c = read_lane<T>(warp_.operand(op_, 3), lane);
      T old;
      std::memcpy(&old, places[lane], sizeof old);
      const auto updated = [&] {
        return static_cast<T>(op_.update(old, read_lane<T>(warp_.operand(op_, 2), lane), c, space_ != Space::Global));
      };
      if (host_can_write_) {
        while (!std::atomic_ref(*reinterpret_cast<T*>(places[lane])).compare_exchange_weak(old, updated())) continue;
      } else {
        const T value = updated();
        std::memcpy(places[lane], &value, sizeof value);
      }
      write_lane(warp_.operand(op_, 1), lane, old);
      if (!is_traced_) continue;
      std::memcpy(Places(traced_)[lane], &c, sizeof c);
      if (op_.has_result) std::memcpy(Places(traced_)[lane] + traced_result_offset(site()), &old, sizeof old);
    }
  }

  [[gnu::noinline]] void record() {
    if (op_.code != Code::Atomic) store_lanes(op_, warp_, pattern_.lanes(), Places(traced_));
    warp_.record(turn_, op_.site, space_, pattern_.lanes(), suppressed_, addresses(), traced_);
  }

  const Op& op_;
  const Frame& frame_;
  WarpState& warp_;
  const Turn& turn_;
  Worker::Access& cache_;
  AddressPattern& pattern_;
  Space space_;
  U64 first_;
  bool is_site_;
  bool is_traced_ = false;
  /// Whether the program may change an atomic's word at the same moment.
  bool host_can_write_ = false;
  LaneMask suppressed_ = 0;
  LaneBytes traced_;
};

/// What other blocks can change must be read and changed as it is now.
bool must_wait(const Op& op, Space space, const Turn& turn) {
  return op.is_ordered && !(space == Space::Global ? turn.claim_memory() : turn.show_stores_to_cluster());
}

/// Makes one request for each space that the lanes reach.
[[gnu::noinline]] bool execute_in_each_space(const Op& op, LaneMask lanes, const Frame& frame, WarpState& warp,
                                             const Turn& turn) {
  const std::byte* bases = warp.operand(op, 0);
  const auto resolved = [&](U32 lane) { return resolve(read_word(bases, lane, op.is_wide) + op.offset, turn); };
  for (const Space space :
       {Space::Global, Space::Shared, Space::Local, Space::Constant, Space::Cluster, kArgumentSpace}) {
    const LaneMask part = lanes_where(lanes, [&](U32 lane) { return resolved(lane).space == space; });
    if (part == 0) continue;
    if (must_wait(op, space, turn)) return false;
    lanes &= ~part;
    turn.worker.accesses[op.target].pattern.follow(bases, op.is_wide, part);
    Access(op, frame, warp, turn, resolved(std::countr_zero(part))).run();
  }
  return true;
}

}  // namespace

bool execute_access(const Op& op, LaneMask lanes, const Frame& frame, WarpState& warp, const Turn& turn) {
  AddressPattern& pattern = turn.worker.accesses[op.target].pattern;
  Resolved first{op.space, pattern.follow(warp.operand(op, 0), op.is_wide, lanes) + op.offset};
  if (op.space == Space::Generic) {
    const U64 lowest = first.address + pattern.lowest();
    first = resolve(first.address, turn);
    // Global addresses lie on both sides of constant memory and of the windows.
    const Region& constants = turn.launch.constants;
    const bool spans_constants = first.space == Space::Global && constants.base - lowest <= pattern.span();
    if (pattern.span() >= kWindowBytes || spans_constants || first.space == Space::Cluster ||
        resolve(lowest, turn).space != first.space || resolve(lowest + pattern.span(), turn).space != first.space) {
      return execute_in_each_space(op, lanes, frame, warp, turn);
    }
  } else if (op.space == Space::Shared && turn.block.has_neighbours()) {
    first.address = ClusterAddress::of(first.address).offset;
  }
  if (must_wait(op, first.space, turn)) return false;
  Access(op, frame, warp, turn, first).run();
  return true;
}

std::span<const std::byte> readable_at(std::uint64_t address, std::uint32_t lane, const Frame& frame, WarpState& warp,
                                       const Turn& turn) {
  const Resolved place = resolve(address, turn);
  const Region* global = place.space == Space::Global ? turn.launch.memory->find(address) : nullptr;
  if (place.space == Space::Cluster || (place.space == Space::Global && global == nullptr)) return {};
  Region region = global != nullptr ? *global : extent_of(place.space, 0, frame, warp, turn);
  if (place.space == Space::Local) region.data = warp.local(lane);
  if (!region.holds(place.address, 1)) return {};
  return {region.at(place.address), region.data + region.bytes};
}

}  // namespace wg::engine::cpu
