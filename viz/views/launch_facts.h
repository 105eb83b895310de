// The right-hand column of the GPU view: the launch's counters, and what limits the blocks on an SM.
#pragma once

#include "viz/views/frame.h"

namespace wg {

/// Cuts what it uses off the top of `column`.
void draw_launch_facts(const Frame& frame, Rect& column);

}  // namespace wg
