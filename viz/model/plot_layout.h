// Where a curve over evenly spaced places goes, with its axes.
#pragma once

#include <algorithm>
#include <cstddef>

#include "viz/model/geometry.h"
#include "viz/model/sizes.h"

namespace wg::viz {

struct CurveArea {
  /// Keeps the end labels of each axis inside the plot.
  static constexpr double kHeadroom = 1.12;
  static constexpr float kTickLabelWidth = 78;

  Rect area;
  Rect band;  ///< Left free under the plot.
  Rect x_labels;
  Rect y_labels;
  std::size_t count = 1;
  double top = 1;  ///< The amount at the plot's upper edge.

  /// `largest` is the last tick of the amounts' axis; 0 if it has none.
  [[nodiscard]] static constexpr CurveArea of(std::size_t count, double largest, float band_height, Rect area) {
    const Rect y_labels = area.cut_left(kTickLabelWidth);
    area.cut_left(size::kTight);
    const Rect x_labels = area.cut_bottom(font::kSmall.size);
    const Rect band = area.cut_bottom(band_height);
    area.cut_bottom(size::kLine);
    return {area, band, x_labels, y_labels, count, largest > 0 ? largest * kHeadroom : 1};
  }

  [[nodiscard]] Point place(double index, double amount) const {
    return {area.x + area.w * fraction(index + 0.5, count), area.bottom() - area.h * fraction(amount, top)};
  }
  [[nodiscard]] std::size_t index_at(float x) const {
    return std::min(count - 1, static_cast<std::size_t>(fraction(x - area.x, area.w) * static_cast<float>(count)));
  }
};

}  // namespace wg::viz
