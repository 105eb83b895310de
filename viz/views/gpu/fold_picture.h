// How the selected block's threads fold into warps, and which elements the selected thread touches.
#pragma once

#include "viz/views/frame.h"

namespace wg::viz {

void draw_fold_picture(const Frame& frame, Rect area);

}  // namespace wg::viz
