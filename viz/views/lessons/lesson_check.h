// Whether a lesson holds on its recordings, before any of it is shown.
#pragma once

#include <string_view>

#include "core/lesson/lesson.h"
#include "viz/views/view_list.h"

namespace wg::viz {

/// Opens every step on its recording. Throws LessonError, which names the step, if one cannot be or a check fails.
void check_lesson(const LessonBundle& bundle, std::string_view name, const ViewList& views = built_in_views());

}  // namespace wg::viz
