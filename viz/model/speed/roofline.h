// Launches and shapes as points under a GPU's roofline.
#pragma once

#include <string>
#include <vector>

#include "core/speed/speed_model.h"
#include "viz/model/geometry.h"

namespace wg::viz {

struct RoofPoint {
  const Launch* launch = nullptr;
  std::string label;
  double flops_per_byte = 0;
  double flops_per_ns = 0;
  /// Otherwise its time is estimated.
  bool is_measured = false;
};

/// Both axes are logarithmic.
struct Roofline {
  /// Of the launches near `selected`, one of each kernel and shape; and its right trials. All have some arithmetic.
  Roofline(SpeedModel& speeds, const Launch& selected);

  [[nodiscard]] double ridge() const { return peak_flops_per_ns / bytes_per_ns; }
  [[nodiscard]] double roof_at(double flops_per_byte) const;
  [[nodiscard]] Point place(Rect plot, double flops_per_byte, double flops_per_ns) const;

  /// The selected one, if it has any arithmetic, comes first.
  std::vector<RoofPoint> points;
  bool is_of_doubles = false;
  double peak_flops_per_ns = 0;
  double bytes_per_ns = 0;
  /// The powers of ten at the ends of the axes.
  int least_x = 0;
  int most_x = 0;
  int least_y = 0;
  int most_y = 0;
};

}  // namespace wg::viz
