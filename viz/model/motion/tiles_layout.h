// The Tiles picture: the kernel's arrays, the block's shared memory beneath them, and what travels between the two.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/analysis/motion/registers.h"
#include "viz/model/motion/cell_panel.h"

namespace wg::viz {

/// From the cells that a tile was taken from to the tile, or from a tile to the cells that it was written to.
struct TileRibbon {
  Point from;
  Point to;
  float width = 0;
  /// That of the cells that it goes to.
  Space space = Space::Shared;
};

/// A value on its way in the current round.
struct TileTraveller {
  Rect from;
  Rect to;
  std::string label;
  Font font;
  bool is_own = false;
};

/// Where the selected thread gathers its result.
struct TileRegister {
  Rect rect;
  Rect caption;
  std::string name;
  /// Empty while it has none that is known.
  std::string value;
  /// The cell that it ends up in.
  std::optional<Rect> output;
};

struct TilesLayout {
  /// Those outside the SM come first.
  std::vector<CellPanel> panels;
  Rect sm;
  /// A column at the left where the tiles leave room, and else a row under them.
  Rect sm_caption;
  bool is_caption_beside = false;
  Rect legend;
  std::vector<TileRibbon> ribbons;
  std::vector<TileTraveller> travellers;
  std::optional<TileRegister> held;
  /// Between two tiles whose values are multiplied.
  std::optional<Rect> times;

  /// `accumulator` is the thread's.
  [[nodiscard]] static TilesLayout of(const BlockMoment& now, std::uint32_t thread,
                                      const std::optional<Accumulator>& accumulator, Rect area,
                                      const ScreenMetrics& metrics);

  /// Null if the array has none.
  [[nodiscard]] const CellPanel* panel_of(std::uint32_t array) const;
};

/// Asks for the cells in sight that the recording lacks.
[[nodiscard]] std::vector<action::WantCells> cells_wanted(const TilesLayout& layout, const BlockMoment& now);

}  // namespace wg::viz
