// The playback controls: play, steps, speed, and a slider with the clock.
#pragma once

#include "viz/views/frame.h"

namespace wg::viz {

/// Back, Play, Step, the slider and the clock's words.
void draw_transport(const Frame& frame, Rect row);
/// Cuts the longer steps and the speed off the top of `column`.
void draw_pace_controls(const Frame& frame, Rect& column);

}  // namespace wg::viz
