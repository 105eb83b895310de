// The Block view: one block's warps, one warp's lanes and their current event, and the block's share of each array.
#pragma once

#include "viz/views/frame.h"

namespace wg {

void draw_block_view(const Frame& frame, Rect area);

/// The colour of an event in the warp strip and on the timeline.
[[nodiscard]] Color event_color(const Frame& frame, EventId id);

}  // namespace wg
