// The Memory view: CUDA's memory model, filled in from the selected launch.
#pragma once

#include "viz/views/frame.h"

namespace wg::viz {

void draw_memory_view(const Frame& frame, Rect area);

}  // namespace wg::viz
