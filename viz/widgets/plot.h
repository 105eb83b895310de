// A quantity over time, drawn by ImPlot.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "viz/render/canvas.h"

namespace wg {

struct TimeSeries {
  std::span<const double> times;
  std::span<const double> values;  ///< As many as `times`, at least one, and none negative.
  std::string end_label;           ///< The last time, as text.
  std::optional<double> cursor;
  double ceiling = 0;  ///< The value axis reaches at least this.
};

/// `id` tells plots apart; it is not shown.
void time_plot(Canvas& canvas, const char* id, Rect area, const TimeSeries& series, Color color);

}  // namespace wg
