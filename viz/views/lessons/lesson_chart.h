// The bars or the curve of a lesson's step.
#pragma once

#include "viz/model/lessons/lesson_page.h"
#include "viz/render/canvas.h"

namespace wg::viz {

/// `page` must have points.
void draw_chart(Canvas& canvas, Rect area, const Chart& chart, const LessonPage& page);

}  // namespace wg::viz
