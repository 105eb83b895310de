// The Blocks picture: two blocks' shared memory side by side, and one address in both.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "core/explain/headline.h"
#include "viz/model/motion/cell_panel.h"

namespace wg::viz {

/// A cell of shared memory, which every block has one of.
struct SharedPlace {
  std::uint32_t array = 0;
  Spot spot;

  bool operator==(const SharedPlace&) const = default;
};

struct BlockSide {
  Rect card;
  Rect title;
  std::vector<CellPanel> panels;
  /// The compared cell, its bytes from the lowest address up, and what they stand for. Unknown bytes are "??".
  Rect cell;
  Rect bytes_row;
  std::vector<std::string> bytes;
  Rect meaning_row;
  std::string meaning;
};

struct BlocksLayout {
  std::array<BlockSide, 2> sides;
  Rect address_row;
  std::string address;

  /// `other` is null while no second block has steps. The selected block must use shared memory.
  [[nodiscard]] static BlocksLayout of(const BlockMoment& own, const BlockMoment* other, SharedPlace place, Rect area,
                                       const ScreenMetrics& metrics);
  [[nodiscard]] std::optional<SharedPlace> place_at(const Mouse& mouse) const;
};

/// The thread's own cell if the blocks differ there, else the first in which they do.
[[nodiscard]] SharedPlace telling_place(const BlockMoment& own, const BlockMoment* other, std::uint32_t thread);
[[nodiscard]] Headline blocks_headline(const BlockMoment& own, const BlockMoment* other, SharedPlace place);

/// The next block in a direction that has steps, going round and past `selected`. Empty if there is no other.
[[nodiscard]] std::optional<std::uint64_t> next_other_block(const LaunchSteps& steps, std::uint64_t selected,
                                                            std::uint64_t from, int direction);

}  // namespace wg::viz
