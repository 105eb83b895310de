// The pictures that the Map can draw of a launch.
#pragma once

#include <array>
#include <cstdint>

namespace wg::viz {

enum class MapPicture : std::uint8_t {
  /// The whole grid over its data.
  Grid,
  Cube,
  /// Tiles on their way through shared memory.
  Tiles,
  /// A reduction or scan, barrier by barrier.
  Tree,
  /// Two blocks' shared memory, side by side.
  Blocks,
  /// Both orders of a race.
  Race,
  /// Threads against their variables.
  Table,
};

/// In lessons and after --picture.
inline constexpr std::array kMapPictureWords{"grid", "cube", "tiles", "tree", "blocks", "race", "table"};

enum class MapColoring : std::uint8_t { Value, Block, Warp, Sm, Reads };
inline constexpr std::array kMapColoringWords{"value", "block", "warp", "sm", "reads"};

}  // namespace wg::viz
