// A grid over vectors: its blocks and threads in a line, wired to the arrays below. It zooms sideways only.
#pragma once

#include <optional>
#include <vector>

#include "viz/model/map/block_drag.h"
#include "viz/model/map/cell_row.h"
#include "viz/model/map/map_zoom.h"
#include "viz/model/map/strip_facts.h"
#include "viz/model/sizes.h"

namespace wg::viz {

struct StripLayout {
  struct ArrayRow {
    const MapArray* array = nullptr;
    /// In the world.
    double start = 0;
    double pitch = 1;
    /// A few cells that all threads share, such as a sum or some bins. They stay in sight at any zoom.
    bool is_pinned = false;
    Rect rect;
    EndlessRow cells;
  };
  struct FactRow {
    ThreadFact fact;
    Rect rect;
  };

  /// In the world, whose unit is a cell of the home array: where the first block starts, and how wide each is.
  double start = 0;
  double block_width = 1;
  WorldRect world;
  std::uint64_t blocks = 1;
  std::uint32_t threads = 1;
  /// A grid-stride loop lays the grid out once for each of its turns.
  std::uint64_t turns = 1;
  /// The threads lie on the home array, so that those beyond its ends overhang it.
  bool is_placed = false;

  Rect labels;
  Rect viewport;
  Rect notes;
  /// How many more arrays there are than rows.
  std::size_t arrays_left_out = 0;

  // The rest is set by look_through(). Rows grow as the zoom gives them something to show.

  /// The whole of it in small; empty while the whole is seen anyway. The lanes are the rest of the viewport.
  Rect overview;
  Rect lanes;
  Rect turn_row;
  Rect block_row;
  Rect warp_row;
  Rect thread_row;
  std::vector<FactRow> facts;
  /// From the block row to the last fact.
  Rect band;
  std::vector<ArrayRow> arrays;
  Rect index_row;
  /// Blocks count on through the turns.
  EndlessRow laid_blocks;

  [[nodiscard]] static StripLayout of(const MapNow& now, Rect area, const ScreenMetrics& metrics);
  [[nodiscard]] ZoomFrame zoom_frame(const MapNow& now) const;
  void look_through(const Camera& camera);

  [[nodiscard]] PlacedThread thread_of(std::int64_t laid_block, std::uint32_t thread) const {
    const auto laid = static_cast<std::uint64_t>(laid_block);
    return {{laid % blocks, thread}, laid / blocks};
  }
  /// The threads of one block, inside its frame.
  [[nodiscard]] EndlessRow threads_of(std::int64_t laid_block) const;
  [[nodiscard]] std::optional<BlockHandle> handle(const MapNow& now) const;
};

[[nodiscard]] Response respond(const StripLayout& layout, const MapNow& now, Point point, bool is_clicked);

}  // namespace wg::viz
