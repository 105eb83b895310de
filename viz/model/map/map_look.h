// The Map's controls as the `settings` of a lesson's step.
#pragma once

#include <string_view>

#include "core/lesson/lesson.h"
#include "viz/model/navigation/navigator.h"

namespace wg::viz {

[[nodiscard]] bool is_map_setting(std::string_view name);
void note_map_look(const Navigator& navigator, double zoom_level, Place& place);
/// The navigator is at the place. Throws LessonError for a value that the launch does not allow.
void take_map_look(Navigator& navigator, const Place& place);

}  // namespace wg::viz
