// A quantity over time, drawn by ImPlot.
#pragma once

#include <optional>
#include <span>

#include "viz/render/canvas.h"

namespace wg {

struct TimeSeries {
  std::span<const double> ns;
  std::span<const double> values;  ///< As many as `ns`, at least one, and none negative.
  std::optional<double> cursor_ns;
  double ceiling = 0;  ///< The value axis reaches at least this.
};

/// `id` tells plots apart; it is not shown.
void time_plot(Canvas& canvas, const char* id, Rect area, const TimeSeries& series, Color color);

}  // namespace wg
