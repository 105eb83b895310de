// Paints arrays as panels of cells, for the Tiles and Blocks pictures.
#pragma once

#include <span>

#include "viz/model/motion/cell_panel.h"
#include "viz/views/frame.h"

namespace wg::viz {

void paint(const Frame& frame, const CellPanel& panel);
/// A key for each mark that the panels have, as far as the row goes.
void paint_key(const Frame& frame, std::span<const CellPanel> panels, Rect row);
/// The frame around what is on one SM.
void paint_sm(const Frame& frame, Rect rect);
/// A cell that nothing has written, which must not pass for a zero.
void paint_unwritten(const Frame& frame, Rect cell, Color color);
/// A number in the middle of a cell, smaller if need be, or dots where it cannot fit.
void paint_number(const Frame& frame, Rect cell, std::string_view number, Font font, Color color);

}  // namespace wg::viz
