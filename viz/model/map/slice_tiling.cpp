#include "viz/model/map/slice_tiling.h"

#include <algorithm>
#include <cmath>

namespace wg::viz {

std::vector<SpotBox> boxes_on_array(const MapArray& array, const SpotBox& placed) {
  if (!array.placement || !array.placement->is_flat || array.geometry.rank == 1) return {placed};
  const Spot first = array.placement->to_array(placed.low);
  const Spot last = array.placement->to_array({placed.high.x - 1});
  const Spot size = array.geometry.size;
  if (first.z != last.z) return {{{0, 0, first.z}, {size.x, size.y, last.z + 1}}};
  if (first.y == last.y) return {SpotBox::of(first).joined(SpotBox::of(last))};
  const std::int64_t top = first.y + (first.x > 0 ? 1 : 0);
  const std::int64_t bottom = last.y + (last.x == size.x - 1 ? 1 : 0);
  std::vector<SpotBox> boxes{{first, {size.x, top, first.z + 1}},
                             {{0, top, first.z}, {size.x, bottom, first.z + 1}},
                             {{0, bottom, first.z}, last + Spot{1, 1, 1}}};
  std::erase_if(boxes, [](const SpotBox& box) { return box.empty(); });
  return boxes;
}

SliceTiling::SliceTiling(const MapArray& array, double aspect) : extent_(array.box()) {
  if (array.placement) {
    // A grid that is far too large would leave the data a speck.
    constexpr std::int64_t kLeastRoom = 32;
    const Spot size = array.geometry.size;
    const Spot room{std::max(size.x, kLeastRoom), std::max(size.y, kLeastRoom), size.z > 1 ? size.z : 0};
    for (const SpotBox& box : boxes_on_array(array, array.placement->reach()))
      extent_ = extent_.joined(box.within({Spot{} - room, size + room}));
  }
  const Spot size = extent_.size();
  if (size.z == 1) return;
  gap_ = std::max(1.0, static_cast<double>(std::max(size.x, size.y)) / 5);
  const double wide = static_cast<double>(size.x) + gap_;
  const double high = static_cast<double>(size.y) + gap_;
  const auto length = [&](std::int64_t columns) {
    const std::int64_t rows = (size.z + columns - 1) / columns;
    return std::max(static_cast<double>(columns) * wide / aspect, static_cast<double>(rows) * high);
  };
  const auto even = static_cast<std::int64_t>(std::sqrt(static_cast<double>(size.z) * aspect * high / wide));
  for (const std::int64_t columns : {even - 1, even, even + 1}) {
    if (columns >= 1 && columns <= size.z && length(columns) < length(columns_)) columns_ = columns;
  }
}

WorldPoint SliceTiling::corner_of(std::int64_t slice) const {
  const std::int64_t place = slice - extent_.low.z;
  const std::int64_t row = place / columns_;
  return {static_cast<double>(place % columns_) * (static_cast<double>(extent_.size().x) + gap_),
          static_cast<double>(row) * (static_cast<double>(extent_.size().y) + gap_)};
}

WorldRect SliceTiling::world() const {
  const WorldRect first = rect_of(extent_, extent_.low.z);
  const double right = rect_of(extent_, extent_.low.z + columns_ - 1).right();
  return {first.x, first.y - gap_, right - first.x, rect_of(extent_, extent_.high.z - 1).bottom() - first.y + gap_};
}

WorldRect SliceTiling::rect_of(const SpotBox& box, std::int64_t slice) const {
  const WorldPoint corner = corner_of(slice);
  return {corner.x + static_cast<double>(box.low.x), corner.y + static_cast<double>(box.low.y),
          static_cast<double>(box.size().x), static_cast<double>(box.size().y)};
}

std::optional<Spot> SliceTiling::spot_at(WorldPoint point) const {
  const std::vector<SpotBox> seen = seen_in({point.x, point.y, 1e-9, 1e-9});
  return seen.empty() ? std::nullopt : std::optional(seen.front().low);
}

std::vector<SpotBox> SliceTiling::seen_in(WorldRect visible) const {
  const auto down = [](double number) { return static_cast<std::int64_t>(std::floor(number)); };
  const double high = static_cast<double>(extent_.size().y) + gap_;
  const auto slice_in_row = [&](double y, std::int64_t more) {
    const std::int64_t row = down((y - static_cast<double>(extent_.low.y)) / high) + more;
    return extent_.low.z + std::clamp<std::int64_t>(row * columns_, 0, extent_.size().z);
  };
  std::vector<SpotBox> seen;
  for (std::int64_t slice = slice_in_row(visible.y, 0); slice < slice_in_row(visible.bottom(), 1); ++slice) {
    const WorldPoint corner = corner_of(slice);
    const SpotBox box{{down(visible.x - corner.x), down(visible.y - corner.y), slice},
                      {down(visible.right() - corner.x) + 1, down(visible.bottom() - corner.y) + 1, slice + 1}};
    if (!box.within(extent_).empty()) seen.push_back(box.within(extent_));
  }
  return seen;
}

}  // namespace wg::viz
