// Where host memory and device memory go, side by side, with their arrays and the values on their way between them.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "viz/model/geometry.h"
#include "viz/model/timeline/array_states.h"
#include "viz/model/timeline/call_axis.h"

namespace wg::viz {

struct ValueCell {
  Rect rect;
  KnownByte::State state = KnownByte::State::Unknown;
  std::string text;
};

struct MemoryRow {
  Rect area;
  Rect name_place;
  std::string name;
  /// Such as "1,024 × float, pinned".
  std::string facts;
  std::vector<ValueCell> cells;
  /// Where "…" goes; empty if the cells are all that there are.
  Rect more;
  /// The whole array as a bar, and the part of it that the call is about. Both are empty unless that is only a part.
  Rect whole;
  Rect part;
  bool is_used = false;
  bool is_on_device = false;
};

struct MemorySide {
  Rect area;
  Rect title;
  std::vector<MemoryRow> rows;
  /// How many arrays have no room.
  std::size_t hidden = 0;
};

struct MemoriesLayout {
  /// The host's, then the device's.
  std::array<MemorySide, 2> sides;
  std::optional<std::pair<Point, Point>> arrow;
  std::vector<ValueCell> flying;

  /// The height that shows all the arrays that ever exist together.
  [[nodiscard]] static float wanted_height(const RunTimeline& timeline, const CallArrays& arrays);
  [[nodiscard]] static MemoriesLayout of(const RunTimeline& timeline, const CallArrays& arrays,
                                         const ArrayStates& states, std::optional<CallCursor> cursor, Rect area);
};

}  // namespace wg::viz
