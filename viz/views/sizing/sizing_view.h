// The Sizing view: another shape for the launch with its trial and a sweep, and the occupancy calculator.
#pragma once

#include <vector>

#include "viz/views/sizing/occupancy_page.h"
#include "viz/views/sizing/shape_picture.h"
#include "viz/views/sizing/sweep_panel.h"
#include "viz/widgets/controls.h"

namespace wg::viz {

class SizingView {
 public:
  void set_profiles(std::vector<Device> profiles) { calculator_.set_profiles(std::move(profiles)); }
  [[nodiscard]] OccupancyPage& calculator() { return calculator_; }
  /// `side_width` is that of the column on the right.
  void draw(const Frame& frame, Rect area, float side_width);

 private:
  ShapePicture picture_;
  SweepPanel sweep_;
  OccupancyPage calculator_;
  Scroll facts_;
};

}  // namespace wg::viz
