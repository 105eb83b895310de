// The block being tried as a picture to drag, the waves that its grid makes, and the limits that it breaks.
#pragma once

#include <optional>

#include "viz/model/sizing/shape_layout.h"
#include "viz/views/frame.h"

namespace wg::viz {

class ShapePicture {
 public:
  /// Dragging changes x and y in the field of threads, z in the stack beside it, and shared memory in the bar below.
  void draw(const Frame& frame, Rect area);

 private:
  /// Held during a drag, so that nothing moves under the mouse.
  std::optional<ShapeScale> held_;
};

void draw_waves(const Frame& frame, Rect area);
void draw_broken_limits(const Frame& frame, Rect area);

}  // namespace wg::viz
