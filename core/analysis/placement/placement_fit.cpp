#include "core/analysis/placement/placement_fit.h"

#include <algorithm>
#include <cstdlib>
#include <set>

namespace wg {
namespace {

using AxisOrder = std::array<std::size_t, 3>;
constexpr std::array<AxisOrder, 6> kAxisOrders{{{0, 1, 2}, {1, 0, 2}, {0, 2, 1}, {2, 1, 0}, {1, 2, 0}, {2, 0, 1}}};
/// No GPU has an array that long, and sums of such distances cannot overflow.
constexpr double kFarthest = 1e15;

Spot spot_at(Dim3 shape, std::uint64_t index) {
  const Dim3 at = shape.position_of(index);
  return {at.x, at.y, at.z};
}

/// Tries one way of laying the grid's axes on the array's.
class PlacementFit {
 public:
  PlacementFit(Placement start, Dim3 block, const Sightings& seen)
      : fit_(std::move(start)), block_(block), seen_(seen) {}

  [[nodiscard]] std::optional<Placement> run() {
    if (!find_steps() || !find_firsts()) return std::nullopt;
    // The stride depends on the steps, and a step that no two blocks show depends on a block's cells.
    SpotBox box = SpotBox::of(fit_.firsts.front());
    for (const Spot first : fit_.firsts) box = box.joined(SpotBox::of(first));
    const std::array<std::int64_t, 3> shown = fit_.steps;
    fill_steps(shown, box);
    find_cells();
    fill_steps(shown, fit_.block_box);
    return is_one_each_ && blocks_keep_apart() ? std::optional(std::move(fit_)) : std::nullopt;
  }

  /// Whether two blocks have shown each step that matters.
  [[nodiscard]] bool is_shown() const { return is_shown_; }

 private:
  [[nodiscard]] Spot place_of(std::uint64_t block) const {
    return fit_.is_flat ? Spot{static_cast<std::int64_t>(block)} : spot_at(fit_.grid, block);
  }

  bool find_steps() {
    std::vector<const Sightings::value_type*> earliest(block_.volume());
    for (const auto& entry : seen_) {
      const auto*& reference = earliest[entry.first.thread];
      if (reference == nullptr) reference = &entry;
      const Spot apart = place_of(entry.first.block) - place_of(reference->first.block);
      const Spot moved = fit_.from_array(entry.second.front()) - fit_.from_array(reference->second.front());
      for (std::size_t k = 0; k < fit_.axes.size(); ++k) {
        const std::int64_t distance = along(moved, fit_.axes[k]);
        if (along(apart, k) != 0 && fit_.steps[k] == 0) fit_.steps[k] = distance / along(apart, k);
        if (static_cast<double>(std::abs(fit_.steps[k])) * static_cast<double>(along(fit_.blocks(), k)) > kFarthest)
          return false;
        if (fit_.steps[k] * along(apart, k) != distance || (along(apart, k) != 0 && distance == 0)) return false;
      }
    }
    return true;
  }

  bool find_firsts() {
    std::map<std::uint32_t, Spot> known;
    for (const auto& [thread, spots] : seen_) {
      for (std::size_t k = 0; k < fit_.axes.size(); ++k) {
        if (fit_.steps[k] == 0 && along(place_of(thread.block), k) != 0) return false;
      }
      known[thread.thread] = fit_.from_array(spots.front()) - fit_.shift_of(thread.block);
    }
    if (known.size() < block_.volume() && !extend_evenly(known)) return false;
    for (const auto& [thread, first] : known) fit_.firsts.push_back(first);
    return true;
  }

  /// Places the threads that no traced block has at work, if the others are evenly spaced.
  bool extend_evenly(std::map<std::uint32_t, Spot>& known) const {
    const Spot sides{block_.x, block_.y, block_.z};
    const Spot to_next{1, sides.x, sides.x * sides.y};
    std::array<Spot, 3> gaps;
    for (std::size_t k = 0; k < gaps.size(); ++k) {
      const auto pair = std::ranges::find_if(known, [&](const auto& entry) {
        return along(spot_at(block_, entry.first), k) + 1 < along(sides, k) &&
               known.contains(entry.first + along(to_next, k));
      });
      if (pair == known.end() && along(sides, k) > 1) return false;
      if (pair != known.end()) gaps[k] = known.at(pair->first + along(to_next, k)) - pair->second;
    }
    const auto [some, its_first] = *known.begin();
    for (std::uint32_t thread = 0; thread < block_.volume(); ++thread) {
      const Spot apart = spot_at(block_, thread) - spot_at(block_, some);
      const Spot first = its_first + gaps[0] * apart.x + gaps[1] * apart.y + gaps[2] * apart.z;
      if (known.try_emplace(thread, first).first->second != first) return false;
    }
    return true;
  }

  void fill_steps(const std::array<std::int64_t, 3>& shown, const SpotBox& box) {
    for (std::size_t k = 0; k < shown.size(); ++k) {
      fit_.steps[k] = shown[k] != 0 ? shown[k] : along(box.size(), fit_.axes[k]);
      is_shown_ = is_shown_ && (shown[k] != 0 || along(fit_.blocks(), k) == 1);
    }
  }

  /// How far the whole grid reaches along each of the array's axes on which its threads lie side by side.
  [[nodiscard]] Spot grid_span() const {
    Spot span;
    for (std::size_t k = 0; k < fit_.axes.size(); ++k)
      along(span, fit_.axes[k]) = fit_.steps[k] * along(fit_.blocks(), k);
    for (std::size_t axis = 0; axis < fit_.axes.size(); ++axis) {
      if (along(span, axis) <= 1) along(span, axis) = 0;
    }
    return span;
  }

  void find_cells() {
    const Spot span = grid_span();
    std::set<Spot> pattern;
    for (const auto& [thread, spots] : seen_) {
      for (const Spot spot : spots) pattern.insert(fit_.from_array(spot) - fit_.from_array(spots.front()));
    }
    for (std::size_t axis = 0; axis < fit_.axes.size(); ++axis) {
      const std::int64_t by = along(span, axis);
      const auto is_turns_on = [&](Spot offset) { return along(offset, axis) > 0 && along(offset, axis) % by == 0; };
      if (by == 0 || std::ranges::none_of(pattern, is_turns_on)) continue;
      along(fit_.stride, axis) = by;
      std::erase_if(pattern, [&](Spot offset) { return along(offset, axis) >= by; });
    }
    // Cells that data chooses follow no pattern.
    if (pattern.size() > kMostSightings) is_one_each_ = false;
    fit_.cells_each = pattern.size();
    fit_.line_axis = line_axis_of(pattern);
    if (fit_.line_axis) pattern = {Spot{}};
    fit_.block_box = SpotBox::of(fit_.firsts.front());
    for (std::uint32_t thread = 0; thread < fit_.firsts.size() && is_one_each_; ++thread) {
      for (const Spot offset : pattern) {
        const Spot spot = fit_.firsts[thread] + offset;
        is_one_each_ = fit_.owners.try_emplace(spot, thread).second && is_one_each_;
        fit_.block_box = fit_.block_box.joined(SpotBox::of(spot));
      }
    }
    if (const std::optional<std::size_t> axis = fit_.line_axis)
      fit_.cells_each = along(fit_.block_box.high, *axis) = along(fit_.size(), *axis);
  }

  /// The axis along which all threads set out from the array's edge, and go on for longer than they were followed.
  [[nodiscard]] std::optional<std::size_t> line_axis_of(const std::set<Spot>& pattern) const {
    if (pattern.size() < kMostSightings) return std::nullopt;
    for (std::size_t k = 0; k < fit_.axes.size(); ++k) {
      const std::size_t axis = fit_.axes[k];
      Spot last;
      along(last, axis) = std::ssize(pattern) - 1;
      const SpotBox line{{}, last + Spot{1, 1, 1}};
      if (along(fit_.blocks(), k) == 1 && std::ranges::all_of(pattern, [&](Spot at) { return line.holds(at); }) &&
          std::ranges::all_of(fit_.firsts, [&](Spot first) { return along(first, axis) == 0; }))
        return axis;
    }
    return std::nullopt;
  }

  [[nodiscard]] bool blocks_keep_apart() const {
    for (std::size_t k = 0; k < fit_.axes.size(); ++k) {
      if (std::abs(fit_.steps[k]) < along(fit_.block_box.size(), fit_.axes[k])) return false;
    }
    return true;
  }

  Placement fit_;
  Dim3 block_;
  const Sightings& seen_;
  bool is_one_each_ = true;
  bool is_shown_ = true;
};

/// How many of the grid's axes go the way that the same axis of a block goes.
int likeness(const Placement& fit, Dim3 block) {
  const Spot sides{block.x, block.y, block.z};
  const Spot to_next{1, sides.x, sides.x * sides.y};
  int alike = 0;
  for (std::size_t k = 0; k < fit.axes.size(); ++k)
    alike += along(sides, k) > 1 && along(fit.firsts[along(to_next, k)] - fit.firsts[0], fit.axes[k]) != 0;
  return alike;
}

bool agrees_with(const Placement& fit, std::span<const KnownWriter> writers) {
  const bool is_whole = fit.cells_each == 1;
  return std::ranges::all_of(writers, [&](const KnownWriter& writer) {
    const std::optional<PlacedThread> placed = fit.thread_at(fit.from_array(writer.spot));
    // A long loop has more cells than a trace shows.
    return placed ? placed->id == writer.thread : !is_whole;
  });
}

std::optional<Placement> best_fit(Placement start, Dim3 block, std::uint32_t rank, const Sightings& seen,
                                  std::span<const KnownWriter> writers) {
  if (seen.empty()) return std::nullopt;
  const std::uint64_t last_block = start.grid.volume() - 1;
  std::optional<Placement> best;
  for (const AxisOrder& order : std::span(kAxisOrders).first(rank > 1 ? kAxisOrders.size() : 0)) {
    start.axes = order;
    PlacementFit trial(start, block, seen);
    std::optional<Placement> fit = trial.run();
    if (!fit || !agrees_with(*fit, writers) || (rank == 2 && fit->shift_of(last_block).z != 0)) continue;
    // Blocks on the diagonal cannot tell a transpose from a copy.
    const bool is_rival =
        best && trial.is_shown() && best->shift_of(1 % (last_block + 1)) != fit->shift_of(1 % (last_block + 1));
    if (is_rival && start.writes && writers.empty()) return std::nullopt;
    if (!best || likeness(*fit, block) > likeness(*best, block)) best = std::move(fit);
  }
  if (best) return best;
  start.axes = kAxisOrders.front();
  start.is_flat = true;
  best = PlacementFit(std::move(start), block, seen).run();
  return best && agrees_with(*best, writers) ? best : std::nullopt;
}

/// The middle of the cells of each thread that has as many as any: where a stencil stands.
Sightings middles_of(const Sightings& seen) {
  std::size_t most = 0;
  for (const auto& [thread, spots] : seen) most = std::max(most, spots.size());
  Sightings middles;
  for (const auto& [thread, spots] : seen) {
    if (spots.size() < most) continue;
    SpotBox box = SpotBox::of(spots.front());
    for (const Spot spot : spots) box = box.joined(SpotBox::of(spot));
    const Spot across = box.size() - Spot{1, 1, 1};
    middles[thread] = {box.low + Spot{across.x / 2, across.y / 2, across.z / 2}};
  }
  return middles;
}

}  // namespace

std::optional<Placement> fit_placement(const LaunchBegin& launch, const Geometry& geometry, const ArraySightings& seen,
                                       std::span<const KnownWriter> writers) {
  Placement start{.grid = launch.grid, .array_size = geometry.size, .writes = true};
  if (auto fit = best_fit(start, launch.block, geometry.rank, seen.stores, writers)) return fit;
  start.writes = false;
  std::optional<Placement> best = best_fit(start, launch.block, geometry.rank, seen.all_loads, {});
  if (best) return best;
  // Threads share cells, as in a stencil. The load in the middle says where each stands.
  const auto offset = [](const Placement& fit) {
    const Spot low = fit.grid_box().low;
    return std::abs(low.x) + std::abs(low.y) + std::abs(low.z);
  };
  for (const Sightings& loads : seen.loads) {
    std::optional<Placement> fit = best_fit(start, launch.block, geometry.rank, loads, {});
    if (fit && (!best || offset(*fit) < offset(*best))) best = std::move(fit);
  }
  if (!best || offset(*best) == 0 || best->stride != Spot{}) return best;
  std::optional<Placement> middle = best_fit(start, launch.block, geometry.rank, middles_of(seen.all_loads), {});
  return middle && offset(*middle) < offset(*best) ? middle : best;
}

}  // namespace wg
