// The grid of blocks: waiting, running and finished.
#pragma once

#include <optional>
#include <vector>

#include "viz/model/cell_layout.h"
#include "viz/views/frame.h"

namespace wg::viz {

/// Writes "z = 2" over each slice of a 3-D shape, where the layout left room.
void label_slices(const Frame& frame, const CellLayout& layout);

class GridPicture {
 public:
  void draw(const Frame& frame, Rect area);

 private:
  /// From the first start to the last end among a cell's blocks. Empty where the schedule has none of them.
  using CellTimes = std::optional<Span>;

  void time_cells(const Frame& frame, const CellLayout& layout);
  void draw_cells(const Frame& frame, const CellLayout& layout) const;

  /// The launch, and the length of its schedule, that times_ is for.
  std::pair<std::uint32_t, std::uint64_t> timed_;
  std::optional<CellLayout> timed_layout_;
  std::vector<CellTimes> times_;
};

}  // namespace wg::viz
