// The playback controls: play, steps, speed, and a slider with the clock.
#pragma once

#include "viz/views/frame.h"

namespace wg::viz {

void draw_transport(const Frame& frame, Rect row);

}  // namespace wg::viz
