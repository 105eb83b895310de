// A quantity over time, over a row of values or over a table, drawn by ImPlot.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "viz/render/canvas.h"

namespace wg::viz {

struct TimeSeries {
  std::span<const double> times;
  std::span<const double> values;  ///< As many as `times`, at least one, and none negative.
  std::string end_label;           ///< The last time, as text.
  std::optional<double> cursor;
  double ceiling = 0;  ///< The value axis reaches at least this.
};

/// `id` tells plots apart; it is not shown.
void time_plot(Canvas& canvas, const char* id, Rect area, const TimeSeries& series, Color color);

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

/// Where a curve was drawn.
struct CurveArea {
  Rect area;
  Rect band;
  std::size_t count = 1;
  double top = 1;

  [[nodiscard]] Point place(double index, double amount) const {
    return {area.x + area.w * fraction(index + 0.5, count), area.bottom() - area.h * fraction(amount, top)};
  }
  [[nodiscard]] std::size_t index_at(float x) const {
    return std::min(count - 1, static_cast<std::size_t>(fraction(x - area.x, area.w) * static_cast<float>(count)));
  }
};

CurveArea curve_plot(Canvas& canvas, const char* id, Rect area, const Curve& curve);

/// A table of colours, each given as a place on a ramp: 0 for its first colour, 1 for its second, and so on.
struct HeatMap {
  std::size_t columns = 1;
  std::vector<Color> ramp;    ///< At least two.
  std::vector<float> places;  ///< Row by row, from the top.

  [[nodiscard]] Color color_at(std::size_t cell) const;
};

/// It lies over the shapes of its layer, so marks on it need a new one.
void heat_map(Canvas& canvas, const char* id, Rect area, const HeatMap& map);

}  // namespace wg::viz
