// A lesson's Place together with the part of it that the views keep for themselves.
#pragma once

#include "core/lesson/lesson.h"
#include "viz/views/viewer.h"

namespace wg::viz {

/// The viewer must have a launch. Throws LessonError if no step can show what is on screen.
[[nodiscard]] Place place_on_screen(Viewer& viewer);
/// After go_to() has taken the viewer's navigator there. Throws LessonError if a view cannot be set so.
void take_look(Viewer& viewer, const Place& place);
/// Takes a new viewer to a link's place. Throws LessonError, with a sentence.
void follow_link(Viewer& viewer, std::string_view link);

}  // namespace wg::viz
