// Where the bins of a BlockMap go.
#pragma once

#include <cstdint>

#include "viz/model/arrays/array_grid.h"
#include "viz/model/cell_layout.h"
#include "viz/model/response.h"

namespace wg::viz {

struct BlockMapLayout {
  Rect bins;
  Tiling tiling;
  Rect key;
  Rect note;

  [[nodiscard]] static BlockMapLayout of(const BlockMap& map, Rect area);

  [[nodiscard]] Rect bin(std::uint32_t index) const { return tiling.tile(bins, index, 0); }
};

/// A click selects a bin's block.
[[nodiscard]] Response respond(const BlockMapLayout& layout, const BlockMap& map, Dim3 grid, const Mouse& mouse);

}  // namespace wg::viz
