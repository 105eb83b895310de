#include "core/analysis/races/trace_hazards.h"

#include <algorithm>
#include <cstring>

#include "core/analysis/races/block_checks.h"
#include "core/analysis/races/moments.h"
#include "core/trace/site_traits.h"

namespace wg {
namespace {

constexpr std::uint32_t kMaxLaneBytes = 32;
/// No GPU has as much. An address beyond it is another block's.
constexpr std::uint64_t kMaxSharedBytes = std::uint64_t{1} << 20;

bool is_collective(SiteKind kind) { return traits_of(kind).synchronises == Synchronises::Warp; }

/// Goes through a block's trace. A warp goes on until it needs another, so whatever it waits for has been seen by then.
class TraceWalk {
 public:
  TraceWalk(const SyncRules& rules, Dim3 block, const BlockTrace& trace, BlockChecks& checks)
      : rules_(rules), checks_(checks) {
    for (const WarpTrace& each : trace.warps) {
      const auto number = static_cast<std::uint32_t>(warps_.size());
      const std::uint64_t threads = std::min<std::uint64_t>(block.volume() - number * kWarpSize, kWarpSize);
      warps_.push_back({.trace = &each, .number = number, .live = ~LaneMask{0} >> (kWarpSize - threads)});
    }
    checks_.start(trace.block, static_cast<std::uint32_t>(warps_.size()), 0);
  }

  /// Adds what it finds in the block itself. False if the trace ends before the threads do.
  bool run(Hazards& found) {
    while (true) {
      for (Warp& warp : warps_) {
        while (!warp.is_spent() && (warp.event().mask() & (warp.waiting | warp.paused)) == 0) step(warp);
      }
      if (std::ranges::any_of(warps_, &Warp::is_cut)) break;
      if (resume()) continue;
      if (std::ranges::any_of(warps_, [](const Warp& warp) { return (warp.live & ~warp.waiting) != 0; })) break;
      found.add(std::exchange(checks_.hazards, {}));
      if (std::ranges::all_of(warps_, [](const Warp& warp) { return warp.live == 0; })) return true;
      checks_.pass_with_all();
      for (Warp& warp : warps_) warp.waiting = 0;
    }
    // The missing part may hold the write.
    found.add(checks_.hazards,
              [](const Hazard& hazard) { return hazard.kept_if(hazard.kind != Hazard::Kind::UnwrittenRead); });
    return false;
  }

 private:
  struct Warp {
    const WarpTrace* trace = nullptr;
    std::uint32_t number = 0;
    std::size_t next = 0;
    LaneMask live = 0;
    /// At the barrier for all threads.
    LaneMask waiting = 0;
    /// At `barrier`, or else after reading what may be a flag in `flag_space`.
    LaneMask paused = 0;
    std::optional<std::uint32_t> barrier;
    Space flag_space = Space::None;
    /// The lanes whose latest event is a collective.
    LaneMask meeting = 0;

    [[nodiscard]] const TraceEvent& event() const { return trace->events[next]; }
    [[nodiscard]] bool is_spent() const { return next == trace->events.size(); }
    [[nodiscard]] bool is_cut() const { return is_spent() && (live & ~waiting) != 0; }
  };

  /// Lets the paused warp go on that did so first. False if there is none.
  bool resume() {
    Warp* first = nullptr;
    for (Warp& warp : warps_) {
      if (warp.is_spent() || (warp.event().mask() & warp.paused) == 0) continue;
      if (first == nullptr || warp.event().clock() < first->event().clock()) first = &warp;
    }
    if (first == nullptr) return false;
    if (first->barrier) checks_.pass(first->number, *std::exchange(first->barrier, std::nullopt));
    if (first->flag_space != Space::None)
      checks_.acquire_again(first->number, std::exchange(first->flag_space, Space::None));
    first->paused = 0;
    return true;
  }

  void step(Warp& warp) {
    const TraceEvent& event = warp.trace->events[warp.next++];
    const SyncRule& rule = rules_[event.site()];
    const LanesAt at{event.site(), warp.number, event.mask()};
    if (rule.kind == SiteKind::Trap || (is_access(rule.kind) && event.detail() != 0)) checks_.note_fault();
    switch (rule.kind) {
      case SiteKind::Load:
      case SiteKind::Store:
      case SiteKind::Atomic:
        access(warp, event, rule);
        break;
      case SiteKind::WarpSync:
      case SiteKind::Shuffle:
        meet(warp, event, at);
        break;
      case SiteKind::Barrier:
        arrive(warp, at, event.detail());
        break;
      case SiteKind::Fence:
        checks_.fence(at.site, at.warp);
        break;
      case SiteKind::Exit:
      case SiteKind::Trap:
        warp.live &= ~at.lanes;
        break;
      case SiteKind::Arrive:
      case SiteKind::Wait:
      case SiteKind::Upkeep:
      case SiteKind::BulkCopy:
      case SiteKind::Matrix:
      case SiteKind::Texel:
      case SiteKind::Branch:
        break;
    }
    warp.meeting = is_collective(rule.kind) ? warp.meeting | at.lanes : warp.meeting & ~at.lanes;
  }

  void arrive(Warp& warp, LanesAt at, std::uint32_t barrier) {
    const bool waits = rules_[at.site].waits;
    if (barrier == BlockChecks::kBlockBarrier && waits) {
      checks_.arrive_with_all(at);
      warp.waiting |= at.lanes;
      return;
    }
    checks_.arrive(at, barrier);
    if (!waits) return;
    warp.paused |= at.lanes;
    warp.barrier = barrier;
  }

  void access(Warp& warp, const TraceEvent& event, const SyncRule& rule) {
    const bool is_shared = event.space() == Space::Shared;
    if (event.space() == Space::Constant || rule.bytes > kMaxLaneBytes) return;
    std::array<std::int64_t, kWarpSize> offsets{};
    std::array<std::byte, kWarpSize * kMaxLaneBytes> values{};
    const LaneAddresses addresses = addresses_of(*warp.trace, event);
    const WarpAccess access{good_lanes(event), 0, offsets.data(), values.data(), rule.bytes};
    Hull hull;
    for (LaneMask rest = access.lanes; rest != 0; rest &= rest - 1) {
      const std::uint32_t lane = std::countr_zero(rest);
      offsets[lane] = static_cast<std::int64_t>(addresses[lane]);
      hull.add({addresses[lane], addresses[lane] + rule.bytes});
      std::memcpy(&values[lane * rule.bytes], value_of(*warp.trace, event, lane).data(), rule.bytes);
    }
    if (access.lanes == 0 || (is_shared && hull.end > kMaxSharedBytes)) return;
    if (event.space() == Space::Local) return checks_.access_local(event.site(), warp.number, access);
    is_shared ? checks_.access_shared(event.site(), warp.number, access, hull)
              : checks_.access_global(event.site(), warp.number, &access);
    if (rule.strength == Strength::Plain || !traits_of(rule.kind).reads || !rules_.has_fences()) return;
    warp.paused |= event.mask();
    if (warp.flag_space != Space::Global) warp.flag_space = event.space();
  }

  /// An event has only its first lane's mask, and lanes at another collective have an event of their own.
  void meet(const Warp& warp, const TraceEvent& event, LanesAt at) {
    const LaneMask members = event.detail();
    if (!has_lane(members, std::countr_zero(at.lanes))) checks_.report(Hazard::Kind::OutsideMask, at, members);
    LaneMask present = at.lanes | (members & warp.live);
    LaneMask awaited = members & warp.live & ~at.lanes & ~warp.meeting;
    LaneMask absent = awaited & warp.waiting;
    awaited &= ~absent;
    for (std::size_t i = warp.next; awaited != 0 && i < warp.trace->events.size(); ++i) {
      const TraceEvent& later = warp.trace->events[i];
      const SiteKind kind = rules_[later.site()].kind;
      const bool exits = traits_of(kind).ends_thread;
      if (kind == SiteKind::Barrier && later.detail() == BlockChecks::kBlockBarrier) absent |= later.mask() & awaited;
      if (exits) present &= ~(later.mask() & awaited);
      if (exits || traits_of(kind).synchronises != Synchronises::Nothing) awaited &= ~later.mask();
    }
    if (absent != 0) checks_.report(Hazard::Kind::AbsentLanes, at, absent);
    checks_.meet(at.warp, at.lanes | members, warp.live);
    if (rules_[at.site].kind == SiteKind::Shuffle)
      checks_.shuffle(at, present, members, addresses_of(*warp.trace, event));
  }

  const SyncRules& rules_;
  BlockChecks& checks_;
  std::vector<Warp> warps_;
};

}  // namespace

TraceHazards find_hazards(const SyncRules& rules, Dim3 block, std::span<const BlockTrace> traces) {
  TraceHazards found;
  GlobalHistory global(rules, GridOrder::Blocks::Sampled);
  // A block may come before any other, so all releases must be known before any global access is judged.
  std::vector<GlobalLog> logs;
  for (const BlockTrace& trace : traces) {
    BlockChecks checks(rules, global.order());
    if (!TraceWalk(rules, block, trace, checks).run(found.hazards)) {
      found.cut_blocks.push_back(trace.block);
      WarpTimes all;
      all.fill(UINT64_MAX);
      if (rules.has_fences()) global.order().release(trace.block, all);
    } else if (trace.block == 0) {
      found.loose_ends = checks.loose_ends();
    }
    logs.push_back(std::move(checks.log));
  }
  for (GlobalLog& log : logs) global.take(log, found.hazards);
  return found;
}

}  // namespace wg
