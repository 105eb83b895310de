// Lays a matrix, or the slices of a 3-D array side by side, in the camera's world. A cell is one unit wide.
#pragma once

#include <optional>
#include <vector>

#include "viz/model/camera/camera.h"
#include "viz/model/map/map_array.h"

namespace wg::viz {

class SliceTiling {
 public:
  /// With room for the threads that overhang the array. `aspect` is the width over the height that it should fill.
  SliceTiling(const MapArray& array, double aspect);

  [[nodiscard]] const SpotBox& extent() const { return extent_; }
  [[nodiscard]] WorldRect world() const;
  /// Of the box's columns and rows, in one slice.
  [[nodiscard]] WorldRect rect_of(const SpotBox& box, std::int64_t slice) const;
  [[nodiscard]] WorldRect rect_of(Spot spot) const { return rect_of(SpotBox::of(spot), spot.z); }
  [[nodiscard]] std::optional<Spot> spot_at(WorldPoint point) const;
  /// What is seen of each slice.
  [[nodiscard]] std::vector<SpotBox> seen_in(WorldRect visible) const;

 private:
  [[nodiscard]] WorldPoint corner_of(std::int64_t slice) const;

  SpotBox extent_;
  std::int64_t columns_ = 1;
  /// Between slices, and above each for its title.
  double gap_ = 0;
};

/// The cells under a box of the array's placement: up to three boxes, where a flat one wraps around rows.
[[nodiscard]] std::vector<SpotBox> boxes_on_array(const MapArray& array, const SpotBox& placed);

}  // namespace wg::viz
