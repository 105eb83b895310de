// A block's share of each global array: where in the array it lies, and which of its sectors have been touched so far.
#pragma once

#include <array>
#include <optional>
#include <tuple>
#include <vector>

#include "viz/model/cell_layout.h"
#include "viz/views/frame.h"

namespace wg::viz {

class SharePicture {
 public:
  /// The block must have a trace.
  void draw(const Frame& frame, Rect area);

 private:
  static constexpr std::size_t kMaxShares = 4;

  /// What takes a pass over a share's sectors, of which there can be a million.
  struct Summary {
    /// The launch, its number of arrays, the block and the layout that it is for.
    std::optional<std::tuple<std::uint32_t, std::size_t, std::uint64_t, CellLayout>> key;
    std::vector<Rect> marks;
    /// By cell: when the first of its sectors is touched.
    std::vector<double> first_clocks;
  };

  static void draw_share(const Frame& frame, const ArrayShare& share, Summary& summary, Rect area);

  std::array<Summary, kMaxShares> summaries_;
};

}  // namespace wg::viz
