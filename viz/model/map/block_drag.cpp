#include "viz/model/map/block_drag.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/analysis/costs/shapes.h"

namespace wg::viz {
namespace {

constexpr float kKnobReach = 24;
/// Below this width of a thread, a hand cannot aim at one, so sides go by round numbers.
constexpr double kAimedUnits = 6;

std::uint32_t& side_of(Dim3& block, std::size_t axis) { return axis == 0 ? block.x : axis == 1 ? block.y : block.z; }

/// Gives one side, of this length, the threads that fill `wanted`.
void stretch(Dim3& block, std::size_t axis, double length, double wanted, double scale) {
  std::uint32_t& side = side_of(block, axis);
  const double each = length / side;
  const double most = std::floor(static_cast<double>(kMostBlockThreads * side) / static_cast<double>(block.volume()));
  double threads = std::max(1.0, wanted / each);
  threads = each * scale >= kAimedUnits ? std::round(threads) : std::exp2(std::round(std::log2(threads)));
  side = static_cast<std::uint32_t>(std::min(threads, most));
}

}  // namespace

std::optional<Dim3> grid_on_data(const MapArray* home, Dim3 own_block, Dim3 block) {
  if (home == nullptr || !home->placement) return std::nullopt;
  const Placement& placement = *home->placement;
  if (!placement.writes || placement.stride != Spot{} || placement.grid_box().low != Spot{}) return std::nullopt;
  Dim3 grid = placement.grid;
  for (std::size_t k = 0; k < placement.axes.size(); ++k) {
    const auto cells = static_cast<std::uint64_t>(along(placement.size(), placement.axes[k]));
    const std::uint64_t own_side = side_of(own_block, k);
    if (std::cmp_not_equal(placement.steps[k], own_side) || side_of(grid, k) != divide_up(cells, own_side))
      return std::nullopt;
    side_of(grid, k) = static_cast<std::uint32_t>(divide_up(cells, std::uint64_t{side_of(block, k)}));
  }
  return grid;
}

bool BlockDrag::follow(const std::optional<BlockHandle>& handle, const Camera& camera, const Mouse& mouse,
                       const std::function<Dim3(Dim3)>& allowed) {
  dropped_.reset();
  if (dragged_ && (!mouse.held_from || !mouse.position)) {
    if (dragged_->block != start_.block) dropped_ = dragged_->block;
    dragged_.reset();
    return true;
  }
  if (!dragged_) {
    const std::optional<Point> at = mouse.point();
    if (!handle || !at || std::hypot(at->x - handle->knob.x, at->y - handle->knob.y) > kKnobReach) return false;
    if (!mouse.grabs()) return !mouse.held_from;
    start_ = *handle;
  }
  const Point at = mouse.position.value_or(start_.knob);
  const Rect was = camera.to_screen(start_.box);
  const WorldPoint corner = camera.to_world({at.x + was.right() - start_.knob.x, at.y + was.bottom() - start_.knob.y});
  BlockHandle now = start_;
  // The side that shrinks goes first, which leaves the other more threads.
  const bool is_down_first = corner.y < now.box.bottom();
  for (const bool is_down : {is_down_first, !is_down_first}) {
    if (is_down && now.down) stretch(now.block, *now.down, now.box.h, corner.y - now.box.y, camera.scale());
    if (!is_down && now.across) stretch(now.block, *now.across, now.box.w, corner.x - now.box.x, camera.scale());
  }
  now.block = allowed(now.block);
  if (now.down) now.box.h *= static_cast<double>(side_of(now.block, *now.down)) / side_of(start_.block, *now.down);
  if (now.across)
    now.box.w *= static_cast<double>(side_of(now.block, *now.across)) / side_of(start_.block, *now.across);
  const Rect is = camera.to_screen(now.box);
  now.knob = {start_.knob.x + is.right() - was.right(), start_.knob.y + is.bottom() - was.bottom()};
  dragged_ = now;
  return true;
}

}  // namespace wg::viz
