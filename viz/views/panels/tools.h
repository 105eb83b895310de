// What a presenter can ask for on any screen, by a function key or by its button in the list of keys.
#pragma once

#include "viz/render/canvas.h"

namespace wg::viz {

/// Those from AddStep on are the shell's.
enum class Tool { None, FullScreen, Large, Light, Calm, Alone, AddStep, SavePicture, SaveAnimation, ExportPage };

[[nodiscard]] Tool pressed_tool();
/// While the picture is alone: offers a button in its corner.
[[nodiscard]] bool asks_for_panels(Canvas& canvas);
/// Cuts the buttons off the top of `area`, and returns the one that was clicked.
[[nodiscard]] Tool draw_tools(Canvas& canvas, Rect& area);

}  // namespace wg::viz
