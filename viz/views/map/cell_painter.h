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
/// With `names_thread`, a large cell also says whose it is.
void paint_cell(const MapBrush& brush, const MapArray& array, Spot spot, Rect cell, bool names_thread);
/// A place beside the array, of a thread that has no cell.
void paint_outside_cell(const MapBrush& brush, PlacedThread thread, Rect cell);
/// A vector: its cells, or where they are too narrow, bars as high as their values.
void paint_row(const MapBrush& brush, const MapArray& array, const EndlessRow& row);
/// The numbers of as many of its cells as fit, in `rect`.
void paint_indices(const Frame& frame, const EndlessRow& row, std::int64_t origin, Rect rect);
/// With a dark lining, so that it shows on cells of any colour.
void paint_ring(const Frame& frame, Rect rect, Color color, float radius, float width);
/// Around a cell that the selected thread uses: strong for what it writes or uses just now.
void paint_use(const MapBrush& brush, const CellUse& use, Rect cell);

}  // namespace wg::viz
