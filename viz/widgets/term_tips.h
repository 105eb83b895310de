// Explains the term under the mouse, in whatever text has been drawn.
#pragma once

#include <cstddef>

#include "viz/render/canvas.h"

namespace wg::viz {

/// Call it just before draw_tooltip(). It leaves code alone, and gives way to any other tooltip. The canvas's texts
/// before `first_text` are taken to be covered.
void explain_term(Canvas& canvas, std::size_t first_text = 0);

}  // namespace wg::viz
