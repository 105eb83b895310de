// What the column on the right holds unless a view has something of its own to say.
#pragma once

#include "viz/views/frame.h"

namespace wg::viz {

/// Whether the column is about the event at the cursor, and not about the launch.
[[nodiscard]] bool tells_of_event(const Navigator& navigator);
/// Cuts what it uses off the top of `column`.
void draw_usual_facts(const Frame& frame, Rect& column);

}  // namespace wg::viz
