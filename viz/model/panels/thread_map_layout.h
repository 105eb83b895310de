// Where the threads go in the small map of the selected block.
#pragma once

#include <cstdint>
#include <optional>

#include "viz/model/block/traced_block.h"
#include "viz/model/cell_layout.h"
#include "viz/model/response.h"
#include "viz/model/sizes.h"

namespace wg::viz {

struct ThreadMapLayout {
  Dim3 threads;
  Rect title;
  CellLayout cells;
  std::optional<Rect> extra_work;  ///< The key, where a few threads do more than the rest.

  [[nodiscard]] static ThreadMapLayout of(const TracedBlock& block, Dim3 threads, Rect area,
                                          const ScreenMetrics& metrics);

  [[nodiscard]] Rect cell(std::uint32_t thread) const { return cells.cell_rect(cells.cell_of(thread)); }
};

/// The selection follows a drag over the threads. A click on the key goes to the next busy one after `selected`.
[[nodiscard]] Response respond(const ThreadMapLayout& layout, const TracedBlock& block, std::uint32_t selected,
                               const Mouse& mouse);

}  // namespace wg::viz
