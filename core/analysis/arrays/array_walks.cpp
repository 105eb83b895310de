#include "core/analysis/arrays/array_walks.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <map>
#include <optional>
#include <tuple>
#include <utility>

#include "core/analysis/arrays/elements.h"
#include "core/analysis/races/moments.h"
#include "core/trace/lanes.h"

namespace wg {
namespace {

using Elements = std::vector<std::int64_t>;

constexpr std::size_t kMostWalkedBlocks = 8;
constexpr std::size_t kMostWalksOfAnArray = 12;
/// No array is larger, and products of distances with the sizes of a block cannot overflow.
constexpr std::uint64_t kMostWalkedBytes = std::uint64_t{1} << 40;

struct Usual {
  std::int64_t value = 0;
  std::size_t count = 0;
};

Usual usual_of(Elements values) {
  std::ranges::sort(values);
  Usual best;
  for (auto first = values.begin(); first != values.end();) {
    const auto end = std::upper_bound(first, values.end(), *first);
    const auto count = static_cast<std::size_t>(end - first);
    // Where an edge clamps as many threads as it leaves alone, the others tell more.
    if (count > best.count || (count == best.count && best.value == 0)) best = {*first, count};
    first = end;
  }
  return best;
}

Elements distances_in(const Elements& elements, std::size_t apart = 1) {
  Elements distances;
  for (std::size_t i = apart; i < elements.size(); ++i) distances.push_back(elements[i] - elements[i - apart]);
  return distances;
}

struct Runs {
  /// One axis, or runs of equal length and then those. None if there is no such rule.
  std::vector<WalkAxis> axes;
  bool is_reversed = false;
};

Runs runs_in(const Elements& elements) {
  const Elements steps = distances_in(elements);
  if (steps.empty()) return {};
  // With runs of two, the first step is as usual as the jump.
  Usual step = usual_of(steps);
  if (std::cmp_equal(std::ranges::count(steps, steps.front()), step.count)) step.value = steps.front();
  if (2 * step.count < steps.size()) return {};
  if (step.count == steps.size()) return {{{std::abs(step.value), std::ssize(elements)}}};
  // An edge that wraps or clamps makes a second kind of jump in each row, so only one kind is followed.
  Elements jumps = steps;
  std::erase(jumps, step.value);
  const std::int64_t jump = usual_of(jumps).value;
  Elements starts{0};
  for (std::size_t i = 0; i < steps.size(); ++i) {
    if (steps[i] == jump) starts.push_back(static_cast<std::int64_t>(i + 1));
  }
  const Usual run = usual_of(distances_in(starts));
  const Elements pitches = distances_in(elements, static_cast<std::size_t>(run.value));
  const Usual pitch = usual_of(pitches);
  const std::int64_t span = run.value * std::abs(step.value);
  // One jump may as well be an index that wraps around.
  const bool is_lone = starts.size() == 2 && (2 * run.value != std::ssize(elements) || std::abs(pitch.value) == span);
  if (is_lone || 3 * pitch.count < 2 * pitches.size() || run.value < 2) return {};
  // Such runs are only shuffled among themselves, as by `i ^ j`.
  if (pitch.value == run.value * step.value) return {};
  return {{{std::abs(step.value), run.value}, {std::abs(pitch.value), (std::ssize(elements) - 1) / run.value + 1}},
          pitch.value == -run.value * step.value};
}

/// The distance from a thread to the one `apart` after it, in an axis of `count`. Across rows it must hold for whole
/// rows of the block, which it does not where the threads share out a tile of another width.
std::optional<std::int64_t> stride_along(std::span<const BlockReach> blocks, std::size_t apart, std::size_t count,
                                         std::size_t row) {
  Elements strides;
  std::size_t pairs = 0;
  for (const BlockReach& reach : blocks) {
    for (std::size_t first = 0; first < reach.elements.size(); first += row) {
      if (first / apart % count + 1 == count) continue;
      std::optional<std::int64_t> stride;
      bool is_even = true;
      for (std::size_t thread = first; thread < first + row; ++thread) {
        const std::int64_t from = reach.elements[thread];
        const std::int64_t to = reach.elements[thread + apart];
        if (from == BlockReach::kNone || to == BlockReach::kNone) continue;
        is_even = is_even && stride.value_or(to - from) == to - from;
        stride = to - from;
      }
      pairs += stride ? 1 : 0;
      if (stride && is_even) strides.push_back(*stride);
    }
  }
  const Usual stride = usual_of(std::move(strides));
  if (pairs == 0) return 0;
  return 5 * stride.count >= 3 * pairs ? std::optional(std::abs(stride.value)) : std::nullopt;
}

/// Whether several rows of the block share each row of a tile, so that most of them follow the last with no gap.
bool shares_out_wider_rows(const Walk& walk, Dim3 block) {
  if (block.z != 1 || walk.threads[1].stride != walk.threads[0].stride * block.x) return false;
  return std::ranges::all_of(walk.blocks, [&](const BlockReach& reach) {
    if (std::ranges::count(reach.elements, BlockReach::kNone) > 0) return false;
    const std::vector<WalkAxis> axes = runs_in(reach.elements).axes;
    return axes.size() == 2 && std::cmp_greater(axes[0].count, block.x) &&
           axes[1].stride > axes[0].stride * axes[0].count;
  });
}

void find_thread_axes(Walk& walk, Dim3 block) {
  if (block.volume() > std::max({block.x, block.y, block.z})) {
    std::size_t apart = 1;
    bool is_regular = true;
    for (const std::uint32_t count : {block.x, block.y, block.z}) {
      const auto stride = count > 1 ? stride_along(walk.blocks, apart, count, apart == 1 ? 1 : block.x) : 0;
      is_regular = is_regular && stride;
      if (stride && count > 1) walk.threads.push_back({*stride, count});
      apart *= count;
    }
    if (is_regular && !shares_out_wider_rows(walk, block)) return;
    walk.threads.clear();
  }
  // A guard may leave one block too few threads to show its runs.
  for (const BlockReach& reach : walk.blocks) {
    Elements active = reach.elements;
    std::erase(active, BlockReach::kNone);
    Runs runs = runs_in(active);
    if (runs.axes.size() <= walk.threads.size()) continue;
    walk.is_split = runs.axes.size() > 1;
    walk.is_reversed = runs.is_reversed;
    walk.threads = std::move(runs.axes);
  }
}

Elements sorted_distinct(Elements elements) {
  std::ranges::sort(elements);
  elements.erase(std::ranges::unique(elements).begin(), elements.end());
  return elements;
}

class WalkSurvey {
 public:
  WalkSurvey(std::span<const Array> arrays, std::span<const Site> sites, Dim3 grid, Dim3 block)
      : arrays_(arrays), sites_(sites), grid_(grid), block_(block), found_(arrays.size()) {}

  void add(const BlockTrace& trace) {
    std::vector<bool> seen;
    for (std::uint32_t index = 0; index < trace.warps.size(); ++index) {
      const WarpTrace& warp = trace.warps[index];
      seen.assign(sites_.size(), false);
      for (const TraceEvent& event : warp.events) {
        if (seen[event.site()] || !is_walked(event)) continue;
        seen[event.site()] = true;
        add_first_turn(trace, index, event);
      }
    }
  }

  [[nodiscard]] std::vector<std::vector<Walk>> finish() {
    std::vector<std::vector<Walk>> walks(arrays_.size());
    for (std::size_t array = 0; array < arrays_.size(); ++array) {
      for (auto& [site, found] : found_[array]) {
        found.walk.width = std::max(1U, sites_[site].bytes / arrays_[array].element_bytes);
        find_thread_axes(found.walk, block_);
        follow_thread(found, array, sites_[site]);
        walks[array].push_back(std::move(found.walk));
      }
    }
    return walks;
  }

 private:
  struct Found {
    Walk walk;
    /// The first thread that came to the site.
    const WarpTrace* warp = nullptr;
    std::uint32_t lane = 0;
  };

  [[nodiscard]] bool is_walked(const TraceEvent& event) const {
    return is_access(sites_[event.site()].kind) && event.space() != Space::Local;
  }

  [[nodiscard]] std::optional<std::int64_t> element_at(std::size_t index, std::uint64_t address) const {
    const Array& array = arrays_[index];
    if (address - array.base >= array.bytes) return std::nullopt;
    return static_cast<std::int64_t>((address - array.base) / array.element_bytes);
  }

  void add_first_turn(const BlockTrace& trace, std::uint32_t warp_index, const TraceEvent& event) {
    const WarpTrace& warp = trace.warps[warp_index];
    const std::optional<std::size_t> array = array_of(arrays_, warp, event);
    if (!array || arrays_[*array].element_bytes == 0 || arrays_[*array].bytes > kMostWalkedBytes ||
        !arrays_[*array].extents.empty() || good_lanes(event) == 0)
      return;
    std::map<std::uint32_t, Found>& by_site = found_[*array];
    if (by_site.size() == kMostWalksOfAnArray && !by_site.contains(event.site())) return;
    Found& found = by_site[event.site()];
    if (found.warp == nullptr) {
      found.warp = &warp;
      found.lane = std::countr_zero(good_lanes(event));
    }
    std::vector<BlockReach>& blocks = found.walk.blocks;
    const Dim3 position = grid_.position_of(trace.block);
    if (blocks.empty() || blocks.back().block != position)
      blocks.push_back({position, Elements(block_.volume(), BlockReach::kNone)});
    for (LaneMask rest = good_lanes(event); rest != 0; rest &= rest - 1) {
      const std::uint32_t lane = std::countr_zero(rest);
      const std::size_t thread = warp_index * kWarpSize + lane;
      if (thread < block_.volume())
        blocks.back().elements[thread] = element_at(*array, address_of(warp, event, lane)).value_or(BlockReach::kNone);
    }
  }

  /// An unrolled loop has many sites at one place in the source.
  void follow_thread(Found& found, std::size_t array, const Site& place) const {
    constexpr std::size_t kMostTurns = 512;
    Elements turns;
    Elements all;
    for (const TraceEvent& event : found.warp->events) {
      if (event.space() != arrays_[array].space || !has_lane(good_lanes(event), found.lane)) continue;
      const std::optional<std::int64_t> element = element_at(array, address_of(*found.warp, event, found.lane));
      if (!element) continue;
      const Site& site = sites_[event.site()];
      all.push_back(*element);
      if (std::tie(site.kind, site.file, site.line, site.column) ==
          std::tie(place.kind, place.file, place.line, place.column))
        turns.push_back(*element);
      if (turns.size() == kMostTurns) break;
    }
    if (turns.empty()) return;
    Walk& walk = found.walk;
    for (std::int64_t& element : all) element -= turns.front();
    walk.own = sorted_distinct(std::move(all));
    walk.turn_step = std::abs(usual_of(distances_in(turns)).value);
    walk.turns = runs_in(sorted_distinct(std::move(turns))).axes;
  }

  std::span<const Array> arrays_;
  std::span<const Site> sites_;
  Dim3 grid_;
  Dim3 block_;
  /// By array, and then by site.
  std::vector<std::map<std::uint32_t, Found>> found_;
};

}  // namespace

std::vector<std::vector<Walk>> walks_of(std::span<const Array> arrays, std::span<const Site> sites, Dim3 grid,
                                        Dim3 block, std::span<const BlockTrace* const> traces) {
  WalkSurvey survey(arrays, sites, grid, block);
  const std::size_t count = grid.volume() == 0 ? 0 : std::min(traces.size(), kMostWalkedBlocks);
  for (std::size_t i = 0; i < count; ++i) survey.add(*traces[count == 1 ? 0 : i * (traces.size() - 1) / (count - 1)]);
  return survey.finish();
}

}  // namespace wg
