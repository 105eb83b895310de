// Dragging the corner of a block to give it another shape.
#pragma once

#include <functional>
#include <optional>

#include "viz/model/camera/camera.h"
#include "viz/model/map/map_array.h"
#include "viz/model/mouse.h"

namespace wg::viz {

/// The selected block on the screen.
struct BlockHandle {
  Dim3 block;
  WorldRect box;
  /// The block's axes that run across and down the screen; none for a way in which it cannot be dragged.
  std::optional<std::size_t> across;
  std::optional<std::size_t> down;
  Point knob;
};

inline constexpr float kKnobRadius = 14;

/// The fewest such blocks that cover the array, if the launch's own grid is the fewest of its own that do.
[[nodiscard]] std::optional<Dim3> grid_on_data(const MapArray* home, Dim3 own_block, Dim3 block);

class BlockDrag {
 public:
  /// `handle` is empty where there is none, and `allowed` gives the nearest shape that can be tried. Returns whether
  /// the mouse is on the knob or drags it.
  bool follow(const std::optional<BlockHandle>& handle, const Camera& camera, const Mouse& mouse,
              const std::function<Dim3(Dim3)>& allowed);

  /// While it is dragged: the block as it would be.
  [[nodiscard]] const std::optional<BlockHandle>& dragged() const { return dragged_; }
  /// The shape that it was let go at in this frame, if that is a new one.
  [[nodiscard]] std::optional<Dim3> dropped() const { return dropped_; }

 private:
  BlockHandle start_;
  std::optional<BlockHandle> dragged_;
  std::optional<Dim3> dropped_;
};

}  // namespace wg::viz
