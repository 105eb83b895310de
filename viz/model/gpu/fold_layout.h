// Where the threads go in the picture of how a block folds into warps.
#pragma once

#include <cstdint>
#include <optional>

#include "viz/model/cell_layout.h"
#include "viz/model/response.h"
#include "viz/model/sizes.h"

namespace wg::viz {

struct FoldLayout {
  Dim3 block;
  CellLayout cells;  ///< A 1-D block is drawn one warp to a row, with its idle lanes.
  /// The idle lanes of a 2- or 3-D block have no place in its shape, so its last warp is drawn apart, in this row.
  std::optional<Rect> last_warp;
  Rect touches;            ///< For the list of what the selected thread touches.
  bool is_beside = false;  ///< That list is then narrow, and right of the cells.

  static constexpr float kWarpLabelWidth = 88;

  [[nodiscard]] static FoldLayout of(Dim3 block, Rect area, const ScreenMetrics& metrics);

  /// Only for a 1-D block.
  [[nodiscard]] Rect warp_label(std::uint32_t warp) const;
  /// Empty over an idle lane.
  [[nodiscard]] std::optional<std::uint32_t> thread_at(Point point) const {
    return block_thread_at(cells, block, point);
  }
};

/// The selection follows a drag over the threads.
[[nodiscard]] Response respond(const FoldLayout& layout, const Mouse& mouse);

}  // namespace wg::viz
