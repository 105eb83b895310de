// Takes a Navigator to a lesson's Place, and the other way round.
#pragma once

#include "core/lesson/lesson.h"
#include "viz/model/navigation/navigator.h"

namespace wg::viz {

/// The view that shows the code alone.
inline constexpr const char* kSourceView = "source";
inline constexpr const char* kOnlyNewestTrial = "A step can show only the newest trial with a given block.";

/// Leaves it paused, and what the views keep for themselves as it is. Throws LessonError if the run has no such place.
void go_to(Navigator& navigator, const Place& place);

/// Throws LessonError unless the run has it.
void require_launch(const Recording& recording, std::uint32_t launch);
/// The newest finished trial of the launch with blocks of that shape. Throws LessonError.
[[nodiscard]] std::uint32_t trial_with(const Recording& recording, std::uint32_t launch, Dim3 shape);
/// Among the arrays that the selected block touches. Throws LessonError.
[[nodiscard]] std::size_t array_named(const Navigator& navigator, const std::string& name);

/// Without what the views keep for themselves. The navigator must have a launch.
[[nodiscard]] Place place_at(const Navigator& navigator);

}  // namespace wg::viz
