// One array's cells at the cursor.
#pragma once

#include "core/lesson/lesson.h"
#include "viz/model/arrays/array_layout.h"
#include "viz/views/frame.h"

namespace wg::viz {

struct ArrayPicture {
  const Frame& frame;
  ShownArray array;
  ArrayColoring coloring = ArrayColoring::Value;

  /// With indices along the edges, as many cells as can be seen, or read if `zoomed`; and a key below. The wheel
  /// changes `shift`. Returns whether some of the grid is out of sight.
  bool draw(Rect area, bool zoomed, GridShift& shift) const;
  /// Cells only.
  void draw_small(Rect area) const;
};

/// The whole of a global array, coloured by the traced blocks that touch it, and a key below.
void draw_block_map(const Frame& frame, const BlockMap& map, Rect area);

}  // namespace wg::viz
