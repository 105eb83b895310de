// What a presenter can ask for on any screen, by a function key or by its button in the list of keys.
#pragma once

#include "viz/render/canvas.h"

namespace wg::viz {

enum class Tool { None, FullScreen, Large, Light, Calm, AddStep, SavePicture, SaveAnimation };

[[nodiscard]] Tool pressed_tool();
/// Cuts the buttons off the top of `area`, and returns the one that was clicked.
[[nodiscard]] Tool draw_tools(Canvas& canvas, Rect& area);

}  // namespace wg::viz
