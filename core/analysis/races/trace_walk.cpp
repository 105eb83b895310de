#include "core/analysis/races/trace_walk.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "core/analysis/races/moments.h"
#include "core/trace/site_traits.h"

namespace wg {
namespace {

constexpr std::uint32_t kMaxLaneBytes = 32;

bool is_collective(SiteKind kind) { return traits_of(kind).synchronises == Synchronises::Warp; }

/// A traced access, in the form that the checks take.
struct TracedAccess {
  TracedAccess(const WarpTrace& warp, const TraceEvent& event, std::uint32_t bytes)
      : lanes{good_lanes(event), 0, offsets.data(), values.data(), bytes} {
    const LaneAddresses addresses = addresses_of(warp, event);
    for (LaneMask rest = lanes.lanes; rest != 0; rest &= rest - 1) {
      const std::uint32_t lane = std::countr_zero(rest);
      offsets[lane] = static_cast<std::int64_t>(addresses[lane]);
      hull.add({addresses[lane], addresses[lane] + bytes});
      const auto value = std::as_bytes(value_of(warp, event, lane));
      std::ranges::copy(value.first(std::min<std::size_t>(bytes, value.size())), &values[lane * bytes]);
    }
  }
  TracedAccess(const TracedAccess&) = delete;
  TracedAccess& operator=(const TracedAccess&) = delete;

  std::array<std::int64_t, kWarpSize> offsets{};
  std::array<std::byte, kWarpSize * kMaxLaneBytes> values{};
  WarpAccess lanes;
  Hull hull;
};

}  // namespace

TraceWalk::TraceWalk(const SyncRules& rules, GridOrder& grid, Dim3 block, std::uint64_t first_block,
                     std::span<const BlockTrace* const> traces)
    : rules_(rules) {
  static const WarpTrace kNoTrace;
  std::vector<BlockChecks*> by_rank;
  for (const BlockTrace* trace : traces) {
    Block& added = blocks_.emplace_back(rules, grid);
    added.checks.start(grid.clusters().beside(first_block, static_cast<std::uint32_t>(by_rank.size())), block, 0);
    by_rank.push_back(&added.checks);
    for (std::uint32_t number = 0; number < warps_in(block); ++number) {
      const std::uint64_t threads = std::min<std::uint64_t>(block.volume() - number * kWarpSize, kWarpSize);
      added.warps.push_back(
          {.trace = trace != nullptr && number < trace->warps.size() ? &trace->warps[number] : &kNoTrace,
           .checks = &added.checks,
           .number = number,
           .live = ~LaneMask{0} >> (kWarpSize - threads)});
    }
  }
  for (Block& each : blocks_) each.checks.join(by_rank);
}

TraceWalk::Warp* TraceWalk::Block::earliest(bool (Warp::*test)() const) {
  Warp* first = nullptr;
  for (Warp& warp : warps) {
    if ((warp.*test)() && (first == nullptr || warp.event().clock() < first->event().clock())) first = &warp;
  }
  return first;
}

bool TraceWalk::run(Hazards& found) {
  const auto any_block = [this](auto test) { return std::ranges::any_of(blocks_, test); };
  const auto any_warp = [&](auto test) {
    return any_block([&](const Block& block) { return std::ranges::any_of(block.warps, test); });
  };
  while (true) {
    while (run_warps()) continue;
    if (any_warp(&Warp::is_cut)) break;
    if (any_block([this](Block& block) { return resume(block); })) continue;
    if (any_block([this](Block& block) { return pass_with_all(block); })) {
      // No write that is still to come could have been in time for a read in a block on its own.
      if (blocks_.size() == 1) found.add(std::exchange(first_checks().hazards, {}));
      continue;
    }
    if (!any_block([this](Block& block) { return force(block); })) break;
  }
  const bool is_whole = !any_warp([](const Warp& warp) { return warp.live != 0; });
  // The missing part may hold the write. So may a block that a flag puts first, since no clock tells that.
  const bool knows_writes = is_whole && (blocks_.size() == 1 || !rules_.has_fences());
  for (const Block& block : blocks_) {
    found.add(block.checks.hazards, [knows_writes](const Hazard& hazard) {
      return hazard.kept_if(knows_writes || hazard.kind != Hazard::Kind::UnwrittenRead);
    });
  }
  return is_whole;
}

bool TraceWalk::run_warps() {
  bool has_moved = false;
  for (Block& block : blocks_) {
    for (Warp& warp : block.warps) {
      while (warp.is_free() && step(warp, false)) has_moved = true;
    }
  }
  return has_moved;
}

bool TraceWalk::pass_with_all(Block& block) {
  if (std::ranges::any_of(block.warps, [](const Warp& warp) { return (warp.live & ~warp.waiting) != 0; }) ||
      std::ranges::all_of(block.warps, [](const Warp& warp) { return warp.waiting == 0; }))
    return false;
  block.checks.pass_with_all();
  for (Warp& warp : block.warps) warp.waiting = 0;
  return true;
}

/// Lets the paused warp go on that did so first, unless one that waits for another block was earlier still.
bool TraceWalk::resume(Block& block) {
  Warp* first = block.earliest(&Warp::is_paused);
  const Warp* held = block.earliest(&Warp::is_free);
  if (first == nullptr || (held != nullptr && held->event().clock() < first->event().clock())) return false;
  // Only those who have passed a phase can know that it is over, so none has yet arrived for the next.
  if (const std::optional<std::uint32_t> barrier = first->barrier) {
    block.checks.complete(*barrier);
    for (Warp& warp : block.warps) {
      if (warp.barrier != barrier) continue;
      block.checks.pass(warp.number, *barrier);
      warp.barrier.reset();
      if (warp.flag_reads.empty()) warp.paused = 0;
    }
  }
  for (const TraceEvent* read : std::exchange(first->flag_reads, {})) {
    const TracedAccess access(*first->trace, *read, rules_[read->site()].bytes);
    block.checks.acquire_again(read->site(), first->number, access.lanes, read->space());
  }
  first->paused = 0;
  return true;
}

/// In a faulty kernel, a wait may have ended by luck, although nothing that must come before it would end it.
bool TraceWalk::force(Block& block) {
  Warp* held = block.earliest(&Warp::is_free);
  if (held == nullptr) return false;
  // Those who wait for the cluster are held up by another.
  if (rules_[held->event().site()].role == SyncRole::AwaitCluster) {
    const auto is_cause = [this](const Warp& warp) {
      return warp.is_free() && rules_[warp.event().site()].role != SyncRole::AwaitCluster;
    };
    for (Block& other : blocks_) {
      if (const auto cause = std::ranges::find_if(other.warps, is_cause); cause != other.warps.end()) held = &*cause;
    }
  }
  return step(*held, true);
}

bool TraceWalk::step(Warp& warp, bool must) {
  const TraceEvent& event = warp.event();
  const SyncRule& rule = rules_[event.site()];
  const LanesAt at{event.site(), warp.number, event.mask()};
  const bool may_be_bad = is_access(rule.kind) || rule.kind == SiteKind::BulkCopy;
  if (rule.kind == SiteKind::Trap || (may_be_bad && event.detail() != 0)) warp.checks->note_fault();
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
      warp.checks->fence(at.site, at.warp);
      break;
    case SiteKind::Exit:
    case SiteKind::Trap:
      warp.checks->exit(at.warp, at.lanes);
      warp.live &= ~at.lanes;
      break;
    case SiteKind::Arrive:
    case SiteKind::Wait:
    case SiteKind::Upkeep:
    case SiteKind::BulkCopy:
    case SiteKind::Matrix:
      if (!follow(warp, event, must)) return false;
      break;
    case SiteKind::Texel:
    case SiteKind::Branch:
      break;
  }
  warp.meeting = is_collective(rule.kind) ? warp.meeting | at.lanes : warp.meeting & ~at.lanes;
  ++warp.next;
  return true;
}

bool TraceWalk::follow(const Warp& warp, const TraceEvent& event, bool must) {
  const SyncRule& rule = rules_[event.site()];
  const LaneMask lanes = rule.kind == SiteKind::BulkCopy ? good_lanes(event) : event.mask();
  const std::size_t count = rule.role == SyncRole::None ? 0 : event.value_words();
  words_.resize(count * kWarpSize);
  for (LaneMask rest = count == 0 ? 0 : lanes; rest != 0; rest &= rest - 1) {
    const std::uint32_t lane = std::countr_zero(rest);
    std::ranges::copy(value_of(*warp.trace, event, lane), &words_[lane * count]);
  }
  const LaneAddresses addresses =
      traits_of(rule.kind).has_addresses ? addresses_of(*warp.trace, event) : LaneAddresses{};
  const WarpOperands operands{{event.site(), warp.number, lanes}, addresses, words_};
  if (!must && !warp.checks->can_follow(operands)) return false;
  warp.checks->follow(operands);
  return true;
}

void TraceWalk::arrive(Warp& warp, LanesAt at, std::uint32_t barrier) {
  const bool waits = rules_[at.site].waits;
  if (barrier == BlockChecks::kBlockBarrier && waits) {
    warp.checks->arrive_with_all(at);
    warp.waiting |= at.lanes;
    return;
  }
  warp.checks->arrive(at, barrier);
  if (!waits) return;
  warp.paused |= at.lanes;
  warp.barrier = barrier;
}

void TraceWalk::access(Warp& warp, const TraceEvent& event, const SyncRule& rule) {
  if (event.space() == Space::Constant || rule.bytes > kMaxLaneBytes) return;
  const TracedAccess access(*warp.trace, event, rule.bytes);
  if (access.lanes.lanes == 0 || (event.space() == Space::Shared && access.hull.end > kMaxSharedBytes)) return;
  if (event.space() == Space::Local) return warp.checks->access_local(event.site(), warp.number, access.lanes);
  if (event.space() == Space::Shared) warp.checks->access_shared(event.site(), warp.number, access.lanes, access.hull);
  if (event.space() == Space::Cluster) warp.checks->access_cluster(event.site(), warp.number, access.lanes);
  if (event.space() == Space::Global) warp.checks->access_global(event.site(), warp.number, access.lanes);
  if (rule.strength == Strength::Plain || rule.is_async || !traits_of(rule.kind).reads || !rules_.has_fences()) return;
  warp.paused |= event.mask();
  warp.flag_reads.push_back(&event);
}

/// An event has only its first lane's mask, and lanes at another collective have an event of their own.
void TraceWalk::meet(const Warp& warp, const TraceEvent& event, LanesAt at) {
  const LaneMask members = event.detail();
  if (!has_lane(members, std::countr_zero(at.lanes))) warp.checks->report(Hazard::Kind::OutsideMask, at, members);
  LaneMask present = at.lanes | (members & warp.live);
  LaneMask awaited = members & warp.live & ~at.lanes & ~warp.meeting;
  LaneMask absent = awaited & warp.waiting;
  awaited &= ~absent;
  for (std::size_t i = warp.next + 1; awaited != 0 && i < warp.trace->events.size(); ++i) {
    const TraceEvent& later = warp.trace->events[i];
    const SiteKind kind = rules_[later.site()].kind;
    const bool exits = traits_of(kind).ends_thread;
    if (kind == SiteKind::Barrier && later.detail() == BlockChecks::kBlockBarrier) absent |= later.mask() & awaited;
    if (exits) present &= ~(later.mask() & awaited);
    if (exits || traits_of(kind).synchronises != Synchronises::Nothing) awaited &= ~later.mask();
  }
  if (absent != 0) warp.checks->report(Hazard::Kind::AbsentLanes, at, absent);
  warp.checks->meet(at.warp, at.lanes | members, warp.live);
  if (rules_[at.site].kind == SiteKind::Shuffle)
    warp.checks->shuffle(at, present, members, addresses_of(*warp.trace, event));
}

}  // namespace wg
