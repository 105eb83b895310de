#include "core/analysis/costs/guards.h"

#include <algorithm>
#include <array>
#include <limits>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "core/analysis/races/moments.h"
#include "core/trace/lanes.h"

namespace wg {
namespace {

constexpr std::uint64_t kBlackboardThreads = 4096;
/// A stencil's guard also stops the first few threads, which lack a neighbour.
constexpr std::uint64_t kMaxBorder = 4;

/// A warp's executions of one branch.
struct BranchTurns {
  std::uint64_t block = 0;
  std::uint32_t warp = 0;
  const WarpTrace* trace = nullptr;
  std::vector<std::size_t> events;
};

/// A thread's x, y and z in the whole grid, and its number there.
using GridPlace = std::array<std::uint64_t, 4>;

/// Where the threads lie that a branch lets through.
class PassedThreads {
 public:
  PassedThreads() { least_.fill(std::numeric_limits<std::uint64_t>::max()); }

  void add(const GridPlace& place) {
    for (std::size_t axis = 0; axis < place.size(); ++axis) {
      least_[axis] = std::min(least_[axis], place[axis]);
      most_[axis] = std::max(most_[axis], place[axis]);
    }
  }
  [[nodiscard]] bool is_outside_box(const GridPlace& place) const {
    return is_outside(place, 0) || is_outside(place, 1) || is_outside(place, 2);
  }
  [[nodiscard]] bool is_outside_run(const GridPlace& place) const { return is_outside(place, 3); }

 private:
  [[nodiscard]] bool is_outside(const GridPlace& place, std::size_t axis) const {
    return place[axis] > most_[axis] || place[axis] < std::min(least_[axis], kMaxBorder);
  }

  GridPlace least_{};
  GridPlace most_{};
};

/// What the lanes of one way out of a split do until they meet the others again.
struct Errand {
  bool reaches_data = false;
  /// Storing to shared memory is not work: that is how a tile is padded.
  bool works = false;
};

class GuardJudge {
 public:
  GuardJudge(const Kernel& kernel, const LaunchBegin& begin, std::span<const BranchTurns> warps)
      : kernel_(kernel), begin_(begin), warps_(warps) {}

  /// `splits` are those of the whole launch.
  [[nodiscard]] bool is_guard(std::uint64_t splits) {
    std::size_t most_turns = 1;
    for (const BranchTurns& warp : warps_) {
      most_turns = std::max(most_turns, warp.events.size());
      if (!stops_idle_lanes(warp)) return false;
    }
    // The block with the data's end may not be among the traced ones.
    if (!jump_stops_) return splits == 1 && begin_.grid.volume() > 1;
    if (most_turns == 1 && splits > edge_warps()) return false;
    return stops_only_the_edge(warps_, false) && std::ranges::all_of(warps_, [this](const BranchTurns& warp) {
             return warp.events.size() == 1 || (is_steady(warp) && stops_only_the_edge({&warp, 1}, true));
           });
  }

 private:
  [[nodiscard]] LaneMask stopped(const TraceEvent& event) const {
    return event.mask() & (*jump_stops_ ? event.detail() : ~event.detail());
  }

  [[nodiscard]] Errand errand_of(const WarpTrace& trace, std::size_t split, LaneMask lanes) const {
    const LaneMask others = trace.events[split].mask() & ~lanes;
    Errand errand;
    for (const TraceEvent& event : std::span(trace.events).subspan(split + 1)) {
      if ((event.mask() & lanes) == 0) continue;
      const SiteKind kind = kernel_.sites[event.site()].kind;
      if ((event.mask() & others) != 0 || kind == SiteKind::Barrier) break;
      if (!is_access(kind)) continue;
      errand.works = errand.works || kind != SiteKind::Store || event.space() != Space::Shared;
      errand.reaches_data = event.space() == Space::Global;
      if (errand.reaches_data) break;
    }
    return errand;
  }

  /// One thread that writes what its whole block has worked out.
  [[nodiscard]] bool elects_a_leader(const BranchTurns& warp, std::size_t split, LaneMask passed) const {
    return warp.warp == 0 && passed == 1 && warp.events.size() == 1 &&
           std::ranges::any_of(std::span(warp.trace->events).first(split),
                               [this](const TraceEvent& event) {
                                 const SiteKind kind = kernel_.sites[event.site()].kind;
                                 return kind == SiteKind::Barrier || kind == SiteKind::Shuffle;
                               }) &&
           warp.block == 0;
  }

  /// Also learns which way stops them.
  [[nodiscard]] bool stops_idle_lanes(const BranchTurns& warp) {
    for (const std::size_t index : warp.events) {
      const TraceEvent& event = warp.trace->events[index];
      if (!splits(event)) continue;
      const Errand jumped = errand_of(*warp.trace, index, event.mask() & event.detail());
      const Errand stayed = errand_of(*warp.trace, index, event.mask() & ~event.detail());
      if (jumped.works == stayed.works || !(jumped.reaches_data || stayed.reaches_data)) return false;
      if (jump_stops_.value_or(stayed.works) != stayed.works) return false;
      jump_stops_ = stayed.works;
      if (elects_a_leader(warp, index, event.mask() & ~stopped(event))) return false;
    }
    return true;
  }

  /// Whether each turn but the last stops the same lanes, or else only one turn splits the warp.
  [[nodiscard]] bool is_steady(const BranchTurns& warp) const {
    const auto& events = warp.trace->events;
    const auto is_as_first = [&](std::size_t index) {
      return stopped(events[index]) == stopped(events[warp.events[0]]);
    };
    return std::all_of(warp.events.begin(), warp.events.end() - 1, is_as_first) ||
           std::ranges::count_if(warp.events, [&](std::size_t index) { return splits(events[index]); }) <= 1;
  }

  /// Calls `visit(place, is_stopped)` for each lane of each warp's first turn, or of the last that splits it.
  template <typename Visit>
  void visit_lanes(std::span<const BranchTurns> warps, bool takes_last, Visit visit) const {
    const Dim3 size = begin_.block;
    for (const BranchTurns& warp : warps) {
      const TraceEvent* event = &warp.trace->events[warp.events.front()];
      for (const std::size_t index : takes_last ? std::span(warp.events) : std::span<const std::size_t>()) {
        if (splits(warp.trace->events[index])) event = &warp.trace->events[index];
      }
      const Dim3 block = begin_.grid.position_of(warp.block);
      for (std::uint32_t lane = 0; lane < kWarpSize; ++lane) {
        if (!has_lane(event->mask(), lane)) continue;
        const std::uint32_t number = warp.warp * kWarpSize + lane;
        const Dim3 thread = size.position_of(number);
        visit(GridPlace{std::uint64_t{block.x} * size.x + thread.x, std::uint64_t{block.y} * size.y + thread.y,
                        std::uint64_t{block.z} * size.z + thread.z, warp.block * size.volume() + number},
              has_lane(stopped(*event), lane));
      }
    }
  }

  [[nodiscard]] bool stops_only_the_edge(std::span<const BranchTurns> warps, bool takes_last) const {
    PassedThreads passed;
    visit_lanes(warps, takes_last, [&](const GridPlace& place, bool is_stopped) {
      if (!is_stopped) passed.add(place);
    });
    bool is_box = true;
    bool is_run = true;
    visit_lanes(warps, takes_last, [&](const GridPlace& place, bool is_stopped) {
      is_box = is_box && (!is_stopped || passed.is_outside_box(place));
      is_run = is_run && (!is_stopped || passed.is_outside_run(place));
    });
    return is_box || is_run;
  }

  /// Of the blocks on the grid's faces.
  [[nodiscard]] std::uint64_t edge_warps() const {
    const Dim3 grid = begin_.grid;
    const Dim3 block = begin_.block;
    std::uint64_t blocks = grid.volume() / grid.x;
    if (grid.y > 1 || block.y > 1) blocks += grid.volume() / grid.y;
    if (grid.z > 1 || block.z > 1) blocks += grid.volume() / grid.z;
    return 2 * blocks * warps_in(block);
  }

  const Kernel& kernel_;
  const LaunchBegin& begin_;
  std::span<const BranchTurns> warps_;
  /// Unknown until a warp is seen to split.
  std::optional<bool> jump_stops_;
};

constexpr std::uint32_t kNoBranch = std::numeric_limits<std::uint32_t>::max();

/// By site, the first that is the same branch; kNoBranch for the rest. An unrolled loop has a copy of its guard for
/// each turn: on the same line, with a barrier in between.
std::vector<std::uint32_t> first_copies_of(const Kernel& kernel) {
  std::vector<std::uint32_t> firsts(kernel.sites.size(), kNoBranch);
  std::map<std::pair<SourceLine, std::uint32_t>, std::uint32_t> known;
  std::map<SourceLine, std::uint32_t> since_barrier;
  for (std::uint32_t index = 0; index < kernel.sites.size(); ++index) {
    const Site& site = kernel.sites[index];
    if (site.kind == SiteKind::Barrier) since_barrier.clear();
    if (site.kind != SiteKind::Branch) continue;
    const SourceLine line{site.file, site.line};
    firsts[index] = site.file < 0 ? index : known.try_emplace({line, since_barrier[line]++}, index).first->second;
  }
  return firsts;
}

/// By a branch's first copy, for those that have splits.
std::vector<std::vector<BranchTurns>> branch_turns_of(const Launch& launch, std::span<const std::uint32_t> firsts,
                                                      std::span<const std::uint64_t> splits) {
  std::vector<std::vector<BranchTurns>> turns(firsts.size());
  for (const auto& [block, trace] : launch.traces) {
    for (std::uint32_t warp = 0; warp < trace.warps.size(); ++warp) {
      const WarpTrace& own = trace.warps[warp];
      for (std::size_t index = 0; index < own.events.size(); ++index) {
        const std::uint32_t first = firsts[own.events[index].site()];
        if (first == kNoBranch || splits[first] == 0) continue;
        std::vector<BranchTurns>& warps = turns[first];
        if (warps.empty() || warps.back().trace != &own) warps.push_back({block, warp, &own, {}});
        warps.back().events.push_back(index);
      }
    }
  }
  return turns;
}

}  // namespace

bool is_blackboard_sized(const LaunchBegin& begin) {
  return begin.grid.volume() <= kBlackboardThreads / std::max<std::uint64_t>(1, begin.block.volume());
}

Guards::Guards(const Kernel& kernel, const Launch& launch) {
  if (!launch.counts || launch.traces.empty() || totals_of(kernel, *launch.counts).branch.cost == 0) return;
  const std::vector<std::uint32_t> firsts = first_copies_of(kernel);
  std::vector<std::uint64_t> splits(firsts.size());
  for (const SiteCount& count : launch.counts->sites) {
    if (firsts[count.site] != kNoBranch) splits[firsts[count.site]] += count.tally.cost;
  }
  const std::vector<std::vector<BranchTurns>> turns = branch_turns_of(launch, firsts, splits);
  for (std::uint32_t site = 0; site < splits.size(); ++site) {
    if (splits[site] != 0 && GuardJudge(kernel, launch.begin, turns[site]).is_guard(splits[site])) {
      sites_.insert(site);
      splits_[{kernel.sites[site].file, kernel.sites[site].line}] += splits[site];
    }
    if (sites_.contains(firsts[site])) sites_.insert(site);
  }
}

std::uint64_t Guards::splits() const {
  std::uint64_t sum = 0;
  for (const auto& [line, count] : splits_) sum += count;
  return sum;
}

std::uint64_t Guards::splits_at(SourceLine line) const {
  const auto found = splits_.find(line);
  return found == splits_.end() ? 0 : found->second;
}

}  // namespace wg
