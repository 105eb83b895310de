// A grid over matrices and 3-D arrays: a panel for each array, all of which zoom together.
#pragma once

#include <optional>
#include <vector>

#include "viz/model/map/block_drag.h"
#include "viz/model/map/cell_row.h"
#include "viz/model/map/map_now.h"
#include "viz/model/map/map_zoom.h"
#include "viz/model/map/slice_tiling.h"

namespace wg::viz {

/// The room above and left of a panel's picture for each of its two rulers: of indices, and of blocks.
inline constexpr float kRulerHeight = 32;

struct PlanePanel {
  const MapArray* array = nullptr;
  SliceTiling tiling;
  Rect title;
  Rect viewport;
  /// 0, 1 for indices, or 2 for blocks too; and the width of the left one for indices.
  int rulers = 0;
  float ruler_width = 0;
  Camera camera{Rect{0, 0, 1, 1}};

  /// For a vector.
  [[nodiscard]] EndlessRow row() const;
  /// The part of the viewport that the picture covers.
  [[nodiscard]] Rect covered() const;
};

struct PlaneLayout {
  std::vector<PlanePanel> panels;
  /// That of the home array.
  std::size_t main = 0;
  std::size_t arrays_left_out = 0;

  /// There is a home array, of two or three dimensions.
  [[nodiscard]] static PlaneLayout of(const MapNow& now, Rect area);
  [[nodiscard]] ZoomFrame zoom_frame(const MapNow& now) const;
  /// The mouse over any panel, as if it were at the same place in the main one.
  [[nodiscard]] Mouse in_main(Mouse mouse) const;
  /// The main panel takes the camera, and the others follow it.
  void look_through(const Camera& camera, const MapNow& now);
  [[nodiscard]] std::optional<BlockHandle> handle(const MapNow& now) const;
};

[[nodiscard]] Response respond(const PlaneLayout& layout, const MapNow& now, Point point, bool is_clicked);

/// The selected thread's own cell in the array: where it is placed, or else one that it uses.
[[nodiscard]] std::optional<Spot> selected_spot(const MapNow& now, const MapArray& array);

}  // namespace wg::viz
