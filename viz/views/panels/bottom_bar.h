// The strip across the bottom: playback, what the program is doing, the way on, and the drawer's button.
#pragma once

#include <string_view>

#include "viz/views/frame.h"

namespace wg::viz {

class Drawer;

/// `typed` is a launch number that is being typed.
void draw_bottom_bar(const Frame& frame, Rect area, Drawer& drawer, std::string_view typed);

}  // namespace wg::viz
