// Where the lanes, the tiles and one lane's registers go in the picture of a matrix instruction.
#pragma once

#include <optional>
#include <vector>

#include "viz/model/matrix/matrix_scene.h"
#include "viz/model/response.h"
#include "viz/model/sizes.h"

namespace wg::viz {

struct MatrixLayout {
  /// What fits into the cells.
  enum class Labels { Values, Lanes, None };

  struct Register {
    std::uint32_t number = 0;
    Rect name;
    /// One cell stands for all parts where they are too many.
    CellRow parts;
  };

  struct Tile {
    Rect sign;
    Rect title;
    Rect row_names;
    Rect grid;
    std::vector<Register> registers;
  };

  struct Spot {
    std::size_t tile = 0;
    TileCell cell;

    bool operator==(const Spot&) const = default;
  };

  CellRow lanes;
  Labels labels = Labels::None;
  Font font = font::kTiny;
  /// One for each of the scene's.
  std::vector<Tile> tiles;
  Rect registers_title;
  Rect remark;

  [[nodiscard]] static MatrixLayout of(const MatrixScene& scene, Rect area, const ScreenMetrics& metrics);

  [[nodiscard]] Rect cell(const MatrixScene& scene, Spot spot) const;
};

/// What is lit: a lane, and perhaps one element.
struct MatrixFocus {
  std::uint32_t lane = 0;
  std::optional<MatrixLayout::Spot> spot;
};

/// The lane, cell or register under the mouse, or else the selected lane.
[[nodiscard]] MatrixFocus focus_of(const MatrixLayout& layout, const MatrixScene& scene, std::uint32_t lane,
                                   const Mouse& mouse);

/// A click selects the lane of `warp` that is lit.
[[nodiscard]] Response respond(const MatrixLayout& layout, const MatrixScene& scene, const TracedBlock& block,
                               std::uint32_t warp, std::uint32_t lane, const Mouse& mouse);

}  // namespace wg::viz
