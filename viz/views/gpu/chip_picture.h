// The SMs with their resident blocks, and the traffic between them and the global arrays.
#pragma once

#include "viz/views/frame.h"

namespace wg::viz {

[[nodiscard]] inline bool uses_shared(const LaunchBegin& begin) {
  return begin.static_shared_bytes + begin.dynamic_shared_bytes > 0;
}

void draw_chip_picture(const Frame& frame, Rect area);

}  // namespace wg::viz
