// Draws cells that are large enough to be told apart, with as much of their values and indices as fits.
#pragma once

#include <string_view>

#include "viz/model/map/cell_row.h"
#include "viz/views/frame.h"
#include "viz/views/map/cell_bitmaps.h"

namespace wg::viz {

/// From this width on, cells are drawn one by one.
inline constexpr float kSingleCellWidth = 15;

/// What the Map's pictures draw with, for one frame.
struct MapBrush {
  const Frame& frame;
  const MapNow& now;
  CellBitmaps& bitmaps;
  /// One for each of the subject's arrays.
  std::vector<CellInk> inks;

  [[nodiscard]] const CellInk& ink(const MapArray& array) const { return inks[&array - now.subject().arrays.data()]; }
  [[nodiscard]] Color block_color(std::uint64_t block) const {
    return viz::block_color(frame.theme, now.begin().grid, block);
  }
};

/// In `font` or the next smaller that fits. Returns false, and draws nothing, if none does.
bool text_if_it_fits(Canvas& canvas, Rect rect, std::string_view text, Font font, Color color);

/// Less its gap to the next.
[[nodiscard]] Rect cell_body(Rect cell);
/// What a cell adds to its value if it is large enough.
struct CellExtras {
  bool thread = false;
  bool old_value = false;
  bool bytes = true;
};
void paint_cell(const MapBrush& brush, const MapArray& array, Spot spot, Rect cell, CellExtras extras);
/// A place beside the array, of a thread that has no cell.
void paint_outside_cell(const MapBrush& brush, PlacedThread thread, Rect cell);
/// A vector: its cells, or where they are too narrow, bars as high as their values.
void paint_row(const MapBrush& brush, const MapArray& array, const EndlessRow& row, CellExtras extras = {});
/// The numbers of as many of its cells as fit, in `rect`.
void paint_indices(const Frame& frame, const EndlessRow& row, std::int64_t origin, Rect rect);

struct Ring {
  Rect rect;
  Color color;
  float radius = size::kCellRadius;
  float width = size::kLine;
};
/// Each lies on its rectangle's edge, lined in the background's colour so that it shows on cells of any other.
void paint_rings(const Frame& frame, const std::vector<Ring>& rings);
/// Around a cell that the selected thread writes or reads; thin if that was before the present line.
[[nodiscard]] Ring ring_of(const MapBrush& brush, const CellUse& use, Rect cell);

}  // namespace wg::viz
