// Where a sweep's points go: on a curve over one size or a constant, or in a table over two sizes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "viz/model/plot_layout.h"
#include "viz/model/response.h"
#include "viz/model/sizes.h"
#include "viz/model/sizing/sweep_points.h"

namespace wg::viz {

enum class SweepMetric { Time, Occupancy, Sectors, Wavefronts, Estimate, Lanes };

/// Whether it cannot run, or gave a wrong result.
[[nodiscard]] bool is_bad(const SweepPoint& point);
/// A wrong trial has none but its occupancy, so that it can never look fast or cheap.
[[nodiscard]] std::optional<double> amount_of(const SweepPoint& point, SweepMetric metric);
[[nodiscard]] double largest_amount(const SweepPoints& sweep, SweepMetric metric);
[[nodiscard]] bool is_selected(const Sizing& sizing, const SweepPoints& sweep, const SweepPoint& point);

/// Points are evenly spaced, which suits both multiples of a warp and powers of two.
struct SweepCurveLayout {
  CurveArea plot;
  double last_tick = 0;             ///< Of the amounts; 0 while there are none.
  std::vector<std::size_t> ticked;  ///< The points whose values are written under the plot.

  [[nodiscard]] static SweepCurveLayout of(const SweepPoints& sweep, SweepMetric metric, Rect area);

  [[nodiscard]] Rect column(std::size_t point) const { return plot.area.column(point, plot.count); }
};

struct SweepTableLayout {
  struct Cell {
    std::size_t index = 0;  ///< In the table, row by row.
    Rect place;
    Rect inside;  ///< Without the lines between cells.
  };

  /// The blocks' sizes, rising.
  std::vector<std::uint32_t> xs;
  std::vector<std::uint32_t> ys;
  Rect corner;
  Rect x_labels;
  Rect y_labels;
  Rect table;
  std::vector<Cell> cells;  ///< One for each of the sweep's points.

  [[nodiscard]] static SweepTableLayout of(const SweepPoints& sweep, Rect area, const ScreenMetrics& metrics);
};

/// Pressing or dragging opens a point's trial, or takes its shape if it has none.
[[nodiscard]] Response respond(const SweepCurveLayout& layout, const SweepPoints& sweep, const Sizing& sizing,
                               bool live, const Mouse& mouse);
[[nodiscard]] Response respond(const SweepTableLayout& layout, const SweepPoints& sweep, const Sizing& sizing,
                               bool live, const Mouse& mouse);

}  // namespace wg::viz
