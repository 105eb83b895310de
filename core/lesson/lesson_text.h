// A lesson as TOML. The text is not trusted.
#pragma once

#include <string>
#include <string_view>

#include "core/lesson/lesson.h"

namespace wg {

/// The result has at least one step, and each step's run exists. Throws LessonError; messages call the file `name`.
[[nodiscard]] Lesson parse_lesson(std::string_view text, std::string_view name);
[[nodiscard]] std::string lesson_text(const Lesson& lesson);
/// What is wrong with the step's answer and choices, as a phrase. Empty if nothing is.
[[nodiscard]] std::string fault_of_question(const LessonStep& step);

/// Whether a value of --gpu names no file. A lesson may not: the path is private, and means nothing elsewhere.
[[nodiscard]] inline bool is_profile_name(std::string_view profile) {
  return profile.find_first_of("/.") == std::string_view::npos;
}

}  // namespace wg
