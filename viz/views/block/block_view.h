// The Block view: one block's warps, one warp's lanes and their current event, and the block's share of each array.
#pragma once

#include "viz/views/frame.h"

namespace wg::viz {

class SharePicture;

/// The block must have a trace.
void draw_block_view(const Frame& frame, Rect area, SharePicture& shares);
/// The selected warp's lanes and their current event. The block must have a trace.
void draw_warp_event(const Frame& frame, Rect area);
/// Cuts a row of the block's warps, coloured by what each is doing, off the top of `area`.
void draw_warp_strip(const Frame& frame, Rect& area);

/// The colour of an event in the warp strip and on the timeline.
[[nodiscard]] Color event_color(const Frame& frame, EventId id);

}  // namespace wg::viz
