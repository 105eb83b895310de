// One array's cells at the cursor.
#pragma once

#include <optional>

#include "core/lesson/lesson.h"
#include "viz/model/arrays/array_grid.h"
#include "viz/views/frame.h"

namespace wg::viz {

struct ArrayPicture {
  const Frame& frame;
  std::size_t array = 0;
  const ArrayGrid& grid;
  ArrayShape shape = ArrayShape::Vector;
  ArrayColoring coloring = ArrayColoring::Value;

  /// With indices along the edges, as many cells as can be seen, or read if `zoomed`; and a key below. The wheel
  /// changes `shift`. Returns whether some of the grid is out of sight.
  bool draw(Rect area, bool zoomed, GridShift& shift) const;
  /// Cells only.
  void draw_small(Rect area) const;
};

/// The whole of a global array, coloured by the traced blocks that touch it, and a key below.
void draw_block_map(const Frame& frame, const BlockMap& map, Rect area);

/// "tile[7][5]", or "counts[3] of thread 9" for a local array. `width` is 0 for a vector.
[[nodiscard]] std::string cell_name(const Frame& frame, Element element, std::int64_t width);
/// "unknown" where it is.
[[nodiscard]] std::string cell_text(const ArrayHistory& history, std::optional<std::uint64_t> bits);

}  // namespace wg::viz
