// Where a tile's pieces and the banks go, without a swizzle and with it.
#pragma once

#include <optional>
#include <vector>

#include "viz/model/matrix/swizzle_scene.h"
#include "viz/model/response.h"
#include "viz/model/sizes.h"

namespace wg::viz {

struct SwizzleLayout {
  struct Piece {
    Rect rect;
    /// Where it is in the code's order.
    std::uint64_t row = 0;
    std::uint64_t column = 0;
    /// Which of Side::banks it lies in.
    std::uint32_t banks = 0;
    LaneMask lanes = 0;
  };

  struct Side {
    Rect title;
    Rect row_names;
    std::vector<Piece> pieces;
    /// A cell for as many banks as one piece takes.
    CellRow banks;
    CellRow bank_names;
    /// For each of those: the wavefronts that the phase needs of it.
    std::vector<std::uint32_t> turns;
    Rect verdict;
  };

  LaneMask phase = 0;
  std::uint64_t first_row = 0;
  std::uint32_t rows = 0;
  /// The second has the swizzle, if there is one.
  std::vector<Side> sides;
  Rect key;
  Rect remark;

  /// The phase is that of `lane`.
  [[nodiscard]] static SwizzleLayout of(const SwizzleScene& scene, std::uint32_t lane, Rect area);

  /// Null if the mouse is on none.
  [[nodiscard]] const Piece* piece_at(const Mouse& mouse) const;
};

/// A click selects a lane of `warp` that uses the piece.
[[nodiscard]] Response respond(const SwizzleLayout& layout, const SwizzleScene& scene, std::uint32_t warp,
                               const Mouse& mouse);

}  // namespace wg::viz
