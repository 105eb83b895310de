// Where a block's share of one global array goes: its place in the whole array, and a cell for each of its sectors.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <tuple>
#include <vector>

#include "viz/model/cell_layout.h"
#include "viz/model/navigation/navigator.h"
#include "viz/model/response.h"
#include "viz/model/sizes.h"

namespace wg::viz {

struct ShareLayout {
  Rect area;
  Rect title;
  Rect whole;  ///< Stands for the array, as a matrix where it has rows.
  CellLayout cells;
  std::uint64_t row_elements = 0;  ///< 0 where it has none.

  /// The share is one of the selected block's.
  [[nodiscard]] static ShareLayout of(const Navigator& navigator, const ArrayShare& share, Rect area,
                                      const ScreenMetrics& metrics);
};

[[nodiscard]] Response respond(const ShareLayout& layout, const Mouse& mouse);

/// What takes a pass over a share's sectors, of which there can be a million. So it is kept from frame to frame.
class ShareSummary {
 public:
  /// Does nothing unless the launch, the block or the layout has changed.
  void update(const Navigator& navigator, const ArrayShare& share, const ShareLayout& layout);

  /// Where the sectors lie within ShareLayout::whole.
  [[nodiscard]] const std::vector<Rect>& marks() const { return marks_; }
  /// By cell: when the first of its sectors is touched.
  [[nodiscard]] const std::vector<double>& first_clocks() const { return first_clocks_; }

 private:
  /// The launch, its number of arrays, the block and the cells that it is for.
  std::optional<std::tuple<std::uint32_t, std::size_t, std::uint64_t, CellLayout>> key_;
  std::vector<Rect> marks_;
  std::vector<double> first_clocks_;
};

}  // namespace wg::viz
