// A quantity over time, over a row of values or over a table.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "viz/model/plot_layout.h"
#include "viz/render/canvas.h"

namespace wg::viz {

struct TimeSeries {
  std::span<const double> times;
  std::span<const double> values;  ///< As many as `times`, at least one, and none negative.
  std::string end_label;           ///< The last time, as text.
  std::optional<double> cursor;
  double ceiling = 0;  ///< The value axis reaches at least this.
};

void time_plot(Canvas& canvas, Rect area, const TimeSeries& series, Color color);

/// Amounts at some of `count` evenly spaced places.
struct Curve {
  struct Tick {
    double at = 0;
    std::string label;
  };

  std::size_t count = 1;
  Color color;
  bool has_markers = false;
  std::vector<Tick> x_ticks;
  std::vector<Tick> y_ticks;  ///< From 0 to the largest amount.
  float band_height = 0;      ///< Room that is left free under the plot.
  std::vector<double> indices;
  std::vector<double> amounts;
  std::vector<double> lows;  ///< With `highs`, the spread of each amount; or both empty.
  std::vector<double> highs;

  void add(std::size_t index, double amount) {
    indices.push_back(static_cast<double>(index));
    amounts.push_back(amount);
  }
};

void paint_curve(Canvas& canvas, const CurveArea& plot, const Curve& curve);
/// Lays the curve out and paints it.
CurveArea curve_plot(Canvas& canvas, Rect area, const Curve& curve);

/// A table of colours, each given as a place on a ramp: 0 for its first colour, 1 for its second, and so on.
struct HeatMap {
  std::size_t columns = 1;
  std::vector<Color> ramp;    ///< At least two.
  std::vector<float> places;  ///< Row by row, from the top.

  [[nodiscard]] Color color_at(std::size_t cell) const;
};

void heat_map(Canvas& canvas, Rect area, const HeatMap& map);

}  // namespace wg::viz
