#include "core/analysis/placement/placement.h"

#include <algorithm>
#include <cstdlib>

#include "core/analysis/floor_divide.h"

namespace wg {
namespace {

/// How many of `first`, `first + step`, and so on, `count` in all, lie from 0 up to `size`.
std::uint64_t count_inside(std::int64_t first, std::int64_t step, std::int64_t count, std::int64_t size) {
  if (step < 0) return count_inside(size - 1 - first, -step, count, size);
  const std::int64_t from = std::max<std::int64_t>(0, -floor_divide(first, step));
  const std::int64_t to = std::min(count, floor_divide(size - 1 - first, step) + 1);
  return static_cast<std::uint64_t>(std::max<std::int64_t>(0, to - from));
}

}  // namespace

SpotBox SpotBox::joined(const SpotBox& other) const {
  return {{std::min(low.x, other.low.x), std::min(low.y, other.low.y), std::min(low.z, other.low.z)},
          {std::max(high.x, other.high.x), std::max(high.y, other.high.y), std::max(high.z, other.high.z)}};
}

SpotBox SpotBox::within(const SpotBox& other) const {
  return {{std::max(low.x, other.low.x), std::max(low.y, other.low.y), std::max(low.z, other.low.z)},
          {std::min(high.x, other.high.x), std::min(high.y, other.high.y), std::min(high.z, other.high.z)}};
}

Spot Placement::from_array(Spot spot) const {
  return is_flat ? Spot{(spot.z * array_size.y + spot.y) * array_size.x + spot.x} : spot;
}

Spot Placement::to_array(Spot spot) const {
  if (!is_flat || (array_size.y == 1 && array_size.z == 1)) return spot;
  const std::int64_t row = floor_divide(spot.x, array_size.x);
  const std::int64_t slice = array_size.z > 1 ? floor_divide(row, array_size.y) : 0;
  return {spot.x - row * array_size.x, row - slice * array_size.y, slice};
}

Spot Placement::blocks() const {
  return is_flat ? Spot{static_cast<std::int64_t>(grid.volume()), 1, 1} : Spot{grid.x, grid.y, grid.z};
}

Spot Placement::shift_of(std::uint64_t block) const {
  const Dim3 at = grid.position_of(block);
  const Spot place = is_flat ? Spot{static_cast<std::int64_t>(block)} : Spot{at.x, at.y, at.z};
  Spot shift;
  for (std::size_t k = 0; k < axes.size(); ++k) along(shift, axes[k]) = along(place, k) * steps[k];
  return shift;
}

SpotBox Placement::grid_box() const { return block_box.joined(block_box.moved(shift_of(grid.volume() - 1))); }

Spot Placement::turns() const {
  Spot turns{1, 1, 1};
  const Spot left = size() - grid_box().low;
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    if (const std::int64_t by = along(stride, axis); by != 0)
      along(turns, axis) = std::max<std::int64_t>(1, (along(left, axis) + by - 1) / by);
  }
  return turns;
}

SpotBox Placement::reach() const {
  const Spot more = turns() - Spot{1, 1, 1};
  return grid_box().joined(grid_box().moved({more.x * stride.x, more.y * stride.y, more.z * stride.z}));
}

std::optional<std::pair<PlacedThread, Spot>> Placement::block_at(Spot spot) const {
  const Spot counts = blocks();
  const Spot all_turns = turns();
  Spot place;
  Spot turn;
  for (std::size_t k = 0; k < axes.size(); ++k) {
    const std::size_t axis = axes[k];
    std::int64_t& at = along(spot, axis);
    const std::int64_t ahead = steps[k] > 0 ? at - along(block_box.low, axis) : along(block_box.high, axis) - 1 - at;
    const std::int64_t index = floor_divide(ahead, std::abs(steps[k]));
    if (index < 0 || index / along(counts, k) >= along(all_turns, axis)) return std::nullopt;
    along(place, k) = index % along(counts, k);
    along(turn, axis) = index / along(counts, k);
    at -= index * steps[k];
  }
  const auto block = static_cast<std::uint64_t>((place.z * counts.y + place.y) * counts.x + place.x);
  const auto number = static_cast<std::uint64_t>((turn.z * all_turns.y + turn.y) * all_turns.x + turn.x);
  return std::pair{PlacedThread{{block, 0}, number}, spot};
}

std::optional<PlacedThread> Placement::thread_at(Spot spot) const {
  auto found = block_at(spot);
  if (found && line_axis) along(found->second, *line_axis) = 0;
  const auto owner = found ? owners.find(found->second) : owners.end();
  if (!found || owner == owners.end()) return std::nullopt;
  found->first.id.thread = owner->second;
  return found->first;
}

std::uint64_t Placement::threads_outside() const {
  std::uint64_t inside = 0;
  for (const Spot first : firsts) {
    std::uint64_t count = 1;
    for (std::size_t k = 0; k < axes.size(); ++k)
      count *= count_inside(along(first, axes[k]), steps[k], along(blocks(), k), along(size(), axes[k]));
    inside += count;
  }
  return grid.volume() * firsts.size() - inside;
}

}  // namespace wg
