// Where a bulk copy's bytes lie on their array in global memory, and in the block's shared memory.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "viz/model/block/traced_block.h"
#include "viz/model/geometry.h"

namespace wg::viz {

struct BoxLayout {
  /// One end of the copy.
  struct End {
    Space space = Space::Global;
    std::string name;
    std::string note;
    Rect title;
    /// The array, or the part of it around the box.
    Rect array;
    /// It may stick out of the array.
    Rect box;
    /// What the block's other copies move.
    std::vector<Rect> others;
    /// The size of a cell, where there is room for them.
    std::optional<Point> cell;
    /// The indices of the array's first column and row that are drawn, and of those past the last.
    std::array<std::string, 2> columns, rows;
  };

  End from, to;
  Rect remark;
  std::string words;

  /// For a BulkCopy event whose first lane was not left out.
  [[nodiscard]] static BoxLayout of(const EventDetail& event, const TracedBlock& block, Rect area);
};

}  // namespace wg::viz
