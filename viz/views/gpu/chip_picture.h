// The SMs with their resident blocks, and the traffic between them and the global arrays.
#pragma once

#include "viz/views/frame.h"

namespace wg::viz {

void draw_chip_picture(const Frame& frame, Rect area);

}  // namespace wg::viz
