// The right-hand column of the GPU view: the launch's counters, and what limits the blocks on an SM.
#pragma once

#include "viz/views/frame.h"

namespace wg::viz {

/// Each cuts what it uses off the top of `column`. The first has the other two in it.
void draw_launch_facts(const Frame& frame, Rect& column);
void draw_counters(const Frame& frame, Rect& column);
void draw_occupancy(const Frame& frame, Rect& column, const LaunchBegin& begin);

}  // namespace wg::viz
