// Draws a grid over vectors.
#pragma once

#include "viz/model/map/strip_layout.h"
#include "viz/views/map/cell_painter.h"

namespace wg::viz {

void paint(const MapBrush& brush, const StripLayout& layout, const Camera& camera);

/// The band of blocks and threads alone, with their variables and guards.
void paint_thread_band(const MapBrush& brush, const StripLayout& layout);

}  // namespace wg::viz
