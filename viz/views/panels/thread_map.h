// A small map of the selected block's threads, to pick one from.
#pragma once

#include "viz/views/frame.h"

namespace wg::viz {

/// Lights the threads that touch memory between the barriers around the cursor, and marks those few that make accesses
/// which the rest do not. The block must have a trace.
void draw_thread_map(const Frame& frame, Rect area);

}  // namespace wg::viz
