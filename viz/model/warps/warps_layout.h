// Where the rows of the Warps view go: one for each stage between barriers, and one for each event of a warp.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "viz/model/block/traced_block.h"
#include "viz/model/cell_layout.h"
#include "viz/model/response.h"

namespace wg::viz {

/// A few stages, with the current one about in the middle.
struct StagesLayout {
  struct Row {
    std::size_t stage = 0;
    Rect rect;
    Rect label;
    Rect note;
    CellRow warps;
  };

  Rect title;
  Rect keys;
  std::size_t current = 0;
  std::vector<Row> rows;
  Tiling lanes;  ///< Within a warp's tile.

  /// Cuts its room off the top of `area`.
  [[nodiscard]] static StagesLayout of(const EventOrder& order, Dim3 block, double clock, Rect& area);
};

/// A click goes to the end of a stage, and on a warp also selects that warp's `lane`.
[[nodiscard]] Response respond(const StagesLayout& layout, const EventOrder& order, std::uint32_t lane,
                               const Mouse& mouse);

/// As many of a warp's events as fit, with the current one about in the middle.
struct LaneFlowLayout {
  struct Row {
    EventId id;
    Rect rect;
    Rect line;
    Rect name;
    Rect note;
    CellRow lanes;
    LaneMask gone = 0;  ///< Those that have exited, or have no thread.
  };

  Rect title;
  Rect keys;
  std::vector<Row> rows;

  /// `current` is null for a warp with no events.
  [[nodiscard]] static LaneFlowLayout of(const TracedBlock& block, Dim3 threads, const EventDetail* current, Rect area);
};

/// A click goes to an event, with the lane under the mouse if that is still running, else with `lane`.
[[nodiscard]] Response respond(const LaneFlowLayout& layout, std::uint32_t lane, const Mouse& mouse);

}  // namespace wg::viz
