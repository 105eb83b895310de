// Where the cells of one array go, which of them are in sight, and what the trace says of each at the cursor.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/lesson/lesson.h"
#include "viz/model/arrays/array_grid.h"
#include "viz/model/navigation/navigator.h"
#include "viz/model/response.h"
#include "viz/model/sizes.h"

namespace wg::viz {

inline constexpr Point kMaxArrayCell{130, 110};

/// One of the selected block's arrays, and the rows and columns of it that are worth drawing.
struct ShownArray {
  std::size_t index = 0;
  const ArrayGrid& grid;
  ArrayShape shape = ArrayShape::Vector;
  /// 0 if it has no slices.
  std::int64_t rows_per_slice = 0;
};

/// The room for the cells within a picture that has indices along its edges and a key below.
struct ArrayMargins {
  Rect area;
  Rect cells;
  float left = 0;  ///< The width of the rows' indices.

  [[nodiscard]] static ArrayMargins of(const ArrayHistory& history, const ShownArray& array, Rect area,
                                       const ScreenMetrics& metrics);

  /// How far the wheel moves the rows, or the columns if `is_sideways`.
  [[nodiscard]] GridShift scrolled(GridShift shift, const Mouse& mouse, bool is_sideways) const;
};

/// It has no more cells than its area has room for, however large the array.
struct ArrayLayout {
  struct Cell {
    std::int64_t number = 0;
    Rect rect;
    CellState state;
    std::span<const ArrayHistory::Touch> past;
  };
  struct Label {
    Rect rect;
    std::string text;
  };

  std::size_t array = 0;
  ArrayShape shape = ArrayShape::Vector;
  ArrayGrid in_sight;
  bool is_cropped = false;  ///< Some of the grid is out of sight.
  Rect bounds;
  float gap = 0;
  std::vector<Cell> cells;  ///< In the order of their numbers.
  /// The cells of the request at the cursor, in order.
  std::vector<std::int64_t> requested;
  /// The selected thread's cells. Small ones that touch in a row or a column are joined, or outlines would hide them.
  std::vector<Rect> own_runs;

  /// A small picture has none of the rest.
  bool is_labelled = false;
  /// The indices of as many rows and columns as there is room for. A line stands for those that are left out, and
  /// parts the slices.
  std::vector<Label> row_labels;
  std::vector<Label> column_labels;
  std::vector<Rect> skip_lines;
  Rect key;

  /// As many cells as can be seen, or read if `is_zoomed`. `shift` is cut back to what the grid allows.
  [[nodiscard]] static ArrayLayout of(const Navigator& navigator, const ShownArray& array, const ArrayMargins& margins,
                                      bool is_zoomed, GridShift& shift, const ScreenMetrics& metrics);
  [[nodiscard]] static ArrayLayout small(const Navigator& navigator, const ShownArray& array, Rect area,
                                         const ScreenMetrics& metrics);

  [[nodiscard]] Rect rect_of(std::size_t row, std::size_t column) const {
    return bounds.row(row, in_sight.rows.size(), gap).column(column, in_sight.columns.size(), gap);
  }
  /// Each is null for a cell that is not in sight.
  [[nodiscard]] const Cell* find(std::int64_t number) const;
  [[nodiscard]] const Cell* cell_at(Point point) const;
};

/// A click selects an element, and a second one lets it go.
[[nodiscard]] Response respond(const ArrayLayout& layout, const Navigator& navigator, const Mouse& mouse);

/// "tile[7][5]", or "counts[3] of thread 9" for a local array. `width` is 0 for a vector.
[[nodiscard]] std::string cell_name(const Navigator& navigator, Element element, std::int64_t width);
/// "unknown" or "unwritten" where it is.
[[nodiscard]] std::string state_text(const ArrayHistory& history, std::int64_t cell, const CellState& state);

}  // namespace wg::viz
