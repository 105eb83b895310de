// A lesson step's place among the host's calls: a line, and which of the calls on that line.
#pragma once

#include <string_view>

#include "core/lesson/lesson.h"
#include "viz/model/navigation/navigator.h"

namespace wg::viz {

[[nodiscard]] bool is_call_setting(std::string_view name);
/// Does nothing for a step that names no line. Throws LessonError if no call fits.
void go_to_call(Navigator& navigator, const Place& place);
void note_call(const Navigator& navigator, Place& place);

}  // namespace wg::viz
