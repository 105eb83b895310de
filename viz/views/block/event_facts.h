// The right-hand column of the Block view: what the current event costs and why, and the selected lane's part in it.
#pragma once

#include "viz/views/frame.h"

namespace wg::viz {

/// Cuts what it uses off the top of `column`.
void draw_event_facts(const Frame& frame, Rect& column);
/// Its first part: the cost of the event, in large, and why.
void draw_story(const Frame& frame, Rect& column, const EventDetail& event);

}  // namespace wg::viz
