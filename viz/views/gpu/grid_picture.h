// The grid of blocks: waiting, running and finished.
#pragma once

#include "viz/model/cell_layout.h"
#include "viz/model/gpu/grid_layout.h"
#include "viz/views/frame.h"

namespace wg::viz {

/// Writes "z = 2" over each slice of a 3-D shape, where the layout left room.
void label_slices(const Frame& frame, const CellLayout& layout);

class GridPicture {
 public:
  void draw(const Frame& frame, Rect area);

 private:
  CellTimes times_;
};

}  // namespace wg::viz
