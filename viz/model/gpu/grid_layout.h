// Where the blocks go in the picture of the grid, and when the blocks of each cell run.
#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "viz/model/cell_layout.h"
#include "viz/model/navigation/navigator.h"
#include "viz/model/response.h"
#include "viz/model/sizes.h"

namespace wg::viz {

struct GridLayout {
  static constexpr float kDot = 7;

  CellLayout cells;
  bool is_numbered = false;  ///< Each cell is one block, and has room for its name.
  std::vector<Rect> traced_dots;
  Rect footnote;

  [[nodiscard]] static GridLayout of(const Navigator& navigator, Rect area, const ScreenMetrics& metrics);

  /// Of the blocks that share a cell, one that is traced, else the first.
  [[nodiscard]] std::optional<std::uint64_t> block_at(Point point, const Launch& launch) const;
};

/// A click selects a block.
[[nodiscard]] Response respond(const GridLayout& layout, const Navigator& navigator, const Mouse& mouse);

/// It takes a pass over the schedule, so it is kept from frame to frame.
class CellTimes {
 public:
  /// Does nothing unless the launch, its schedule or the cells have changed.
  void update(const Navigator& navigator, const CellLayout& cells);
  /// From the first start to the last end among the cell's blocks. Empty where the schedule has none of them.
  [[nodiscard]] const std::optional<Span>& of(std::uint32_t cell) const { return times_[cell]; }

 private:
  /// The launch, and the length of its schedule, that times_ is for.
  std::pair<std::uint32_t, std::uint64_t> timed_;
  std::optional<CellLayout> cells_;
  std::vector<std::optional<Span>> times_;
};

}  // namespace wg::viz
