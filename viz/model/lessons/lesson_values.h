// The named values that a lesson's text, charts and checks take from a run. See docs/reference/lesson-files.md.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "viz/model/lessons/named_value.h"
#include "viz/model/navigation/navigator.h"

namespace wg::viz {

/// `expression` is a name, a number or 'text', or those joined by + - * / from left to right, with spaces between.
/// The navigator must have a launch. Throws LessonError.
[[nodiscard]] NamedValue lesson_value(const Navigator& navigator, std::string_view expression);

struct Comparison {
  std::string_view left;
  std::string_view sign;
  std::string_view right;
};

/// `check` is two expressions with one of == != < <= > >= between them. Both throw LessonError.
[[nodiscard]] Comparison comparison_in(std::string_view check);
[[nodiscard]] bool holds(const Navigator& navigator, std::string_view check);

/// The lines of stdout that read "LABEL: NUMBER", in order.
[[nodiscard]] std::vector<std::pair<std::string, NamedValue>> printed_values(const Recording& recording);

}  // namespace wg::viz
