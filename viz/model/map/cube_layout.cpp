#include "viz/model/map/cube_layout.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "viz/model/map/slice_tiling.h"

namespace wg::viz {
namespace {

constexpr std::int64_t kMostDice = 4096;
constexpr std::int64_t kMostSheets = 48;
/// In cells: a die's side, and the room between blocks.
constexpr double kDieSide = 0.7;
constexpr double kBlockGap = 0.55;

/// The shares of the way along a parallelogram's top and left sides at which a point lies, if it is inside.
std::optional<Point> shares_in(const Quad& quad, Point point) {
  const Point across{quad[1].x - quad[0].x, quad[1].y - quad[0].y};
  const Point down{quad[3].x - quad[0].x, quad[3].y - quad[0].y};
  const Point to{point.x - quad[0].x, point.y - quad[0].y};
  const float area = across.x * down.y - across.y * down.x;
  if (std::abs(area) < 1) return std::nullopt;
  const Point shares{(to.x * down.y - to.y * down.x) / area, (across.x * to.y - across.y * to.x) / area};
  return Rect{0, 0, 1, 1}.contains(shares) ? std::optional(shares) : std::nullopt;
}

}  // namespace

CubeLayout::CubeLayout(const MapArray& array, Rect area, CubeTurn turn)
    : array_(&array), extent_(SliceTiling(array, 1).extent()), turn_(turn), centre_(area.center()) {
  const Spot size = extent_.size();
  has_dice_ = size.x * size.y * size.z <= kMostDice;
  if (!has_dice_) extent_ = array.box();
  const Place low = place_of(extent_.low);
  const Place high = place_of(extent_.high - Spot{1, 1, 1});
  for (std::size_t axis = 0; axis < 3; ++axis) middle_[axis] = (low[axis] + high[axis]) / 2;
  // It keeps its size as it turns about the vertical.
  const double round = std::hypot(high[0] - low[0] + 1, high[2] - low[2] + 1);
  const double tall = (high[1] - low[1] + 1) * std::abs(std::cos(turn.pitch)) + round * std::abs(std::sin(turn.pitch));
  scale_ = 0.92 * std::min(area.w / round, area.h / tall);
  has_dice_ ? add_dice() : add_sheets();
}

CubeLayout::Place CubeLayout::place_of(Spot spot) const {
  Place place{static_cast<double>(spot.x), static_cast<double>(spot.y), static_cast<double>(spot.z)};
  const std::optional<Placement>& placement = array_->placement;
  for (std::size_t k = 0; has_dice_ && placement && !placement->is_flat && k < 3; ++k) {
    const std::size_t axis = placement->axes[k];
    const std::int64_t block =
        floor_divide(along(spot - placement->grid_box().low, axis), std::abs(placement->steps[k]));
    place[axis] += kBlockGap * static_cast<double>(block);
  }
  return place;
}

CubeLayout::Place CubeLayout::turned(Place place) const {
  const double across = place[0] * std::cos(turn_.yaw) + place[2] * std::sin(turn_.yaw);
  const double away = place[2] * std::cos(turn_.yaw) - place[0] * std::sin(turn_.yaw);
  return {across, place[1] * std::cos(turn_.pitch) - away * std::sin(turn_.pitch),
          away * std::cos(turn_.pitch) + place[1] * std::sin(turn_.pitch)};
}

Point CubeLayout::on_screen(Place place) const {
  const Place seen = turned({place[0] - middle_[0], place[1] - middle_[1], place[2] - middle_[2]});
  return {centre_.x + static_cast<float>(seen[0] * scale_), centre_.y + static_cast<float>(seen[1] * scale_)};
}

void CubeLayout::add_dice() {
  for (Spot spot = extent_.low; spot.z < extent_.high.z; ++spot.z) {
    for (spot.y = extent_.low.y; spot.y < extent_.high.y; ++spot.y) {
      for (spot.x = extent_.low.x; spot.x < extent_.high.x; ++spot.x) {
        if (array_->box().holds(spot) || array_->thread_at(spot)) dice_.push_back({.spot = spot});
      }
    }
  }
  std::ranges::stable_sort(dice_, std::greater(), [this](const Die& die) { return turned(place_of(die.spot))[2]; });
  constexpr std::array<std::pair<double, double>, 4> kCorners{{{-1, -1}, {1, -1}, {1, 1}, {-1, 1}}};
  for (Die& die : dice_) {
    const Place middle = place_of(die.spot);
    die.middle = on_screen(middle);
    for (std::size_t axis = 0; axis < 3; ++axis) {
      Place normal{};
      normal[axis] = 1;
      for (std::size_t corner = 0; corner < kCorners.size(); ++corner) {
        Place place = middle;
        place[axis] += (turned(normal)[2] < 0 ? kDieSide : -kDieSide) / 2;
        place[(axis + 1) % 3] += kCorners[corner].first * kDieSide / 2;
        place[(axis + 2) % 3] += kCorners[corner].second * kDieSide / 2;
        die.sides[axis][corner] = on_screen(place);
      }
    }
  }
}

void CubeLayout::add_sheets() {
  const Spot size = extent_.size();
  const std::int64_t count = std::min(size.z, kMostSheets);
  for (std::int64_t sheet = 0; sheet < count; ++sheet) {
    const std::int64_t slice = (2 * sheet + 1) * size.z / (2 * count);
    const auto corner = [&](std::int64_t x, std::int64_t y) {
      return on_screen({static_cast<double>(x) - 0.5, static_cast<double>(y) - 0.5, static_cast<double>(slice)});
    };
    sheets_.push_back({slice, {corner(0, 0), corner(size.x, 0), corner(size.x, size.y), corner(0, size.y)}});
  }
  if (turned({0, 0, 1})[2] > 0) std::ranges::reverse(sheets_);
}

std::vector<std::pair<Point, Point>> CubeLayout::edges_of(const SpotBox& box) const {
  const Place low = place_of(box.low);
  const Place high = place_of(box.high - Spot{1, 1, 1});
  const double margin = has_dice_ ? kDieSide * 0.6 : 0.5;
  const auto corner = [&](unsigned bits) {
    Place place;
    for (std::size_t axis = 0; axis < 3; ++axis)
      place[axis] = ((bits >> axis) & 1U) != 0 ? high[axis] + margin : low[axis] - margin;
    return on_screen(place);
  };
  std::vector<std::pair<Point, Point>> edges;
  for (unsigned bits = 0; bits < 8; ++bits) {
    for (const unsigned bit : {1U, 2U, 4U}) {
      if ((bits & bit) == 0) edges.emplace_back(corner(bits), corner(bits | bit));
    }
  }
  return edges;
}

Point CubeLayout::way_of(std::size_t axis) const {
  Place unit{};
  unit[axis] = 1;
  const Place seen = turned(unit);
  return {static_cast<float>(seen[0]), static_cast<float>(seen[1])};
}

std::optional<Spot> CubeLayout::spot_at(Point point) const {
  for (const Die& die : std::views::reverse(dice_)) {
    if (std::ranges::any_of(die.sides, [&](const Quad& side) { return shares_in(side, point).has_value(); }))
      return die.spot;
  }
  const Spot size = extent_.size();
  for (const Sheet& sheet : std::views::reverse(sheets_)) {
    if (const std::optional<Point> shares = shares_in(sheet.corners, point))
      return Spot{static_cast<std::int64_t>(shares->x * static_cast<double>(size.x)),
                  static_cast<std::int64_t>(shares->y * static_cast<double>(size.y)), sheet.slice};
  }
  return std::nullopt;
}

}  // namespace wg::viz
