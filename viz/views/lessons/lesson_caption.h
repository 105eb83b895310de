// A lesson's words, large: prose with code and the run's values set off.
#pragma once

#include "viz/model/lessons/lesson_page.h"
#include "viz/render/canvas.h"

namespace wg::viz {

[[nodiscard]] float rich_text_height(const Canvas& canvas, const RichText& text, float size, float width);
/// Wraps at the top of `area`, and cuts off what it took.
void draw_rich_text(Canvas& canvas, Rect& area, const RichText& text, float size, Color color);

}  // namespace wg::viz
