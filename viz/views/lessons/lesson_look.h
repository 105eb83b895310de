// The part of a lesson's Place that views keep for themselves: the Arrays view's controls, side A and the calculator.
#pragma once

#include "core/lesson/lesson.h"
#include "viz/views/viewer.h"

namespace wg::viz {

/// All of it. The viewer must have a launch. Throws LessonError if no step can show what is on screen.
[[nodiscard]] Place place_on_screen(Viewer& viewer);
/// After go_to() has taken the viewer's navigator there.
void take_look(Viewer& viewer, const Place& place);

}  // namespace wg::viz
