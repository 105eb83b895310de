// Draws a grid over matrices and 3-D arrays.
#pragma once

#include "viz/model/map/plane_layout.h"
#include "viz/views/map/cell_painter.h"

namespace wg::viz {

void paint(const MapBrush& brush, const PlaneLayout& layout);

/// What lies on one slice's cells: the lines between blocks, the blocks that run, and the selection.
void paint_blocks(const MapBrush& brush, const PlanePanel& panel, const SpotBox& seen);
void paint_rulers(const MapBrush& brush, const PlanePanel& panel);

}  // namespace wg::viz
