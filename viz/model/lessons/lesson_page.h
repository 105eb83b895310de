// One step of a lesson, filled in from a run.
#pragma once

#include <string>
#include <vector>

#include "core/lesson/lesson.h"
#include "viz/model/lessons/lesson_values.h"

namespace wg::viz {

struct Phrase {
  enum class Style { Plain, Code, Value };

  std::string text;
  Style style = Style::Plain;
};

using RichText = std::vector<Phrase>;

/// Replaces each {expression} with its value, and marks `code`, in which braces are plain. Throws LessonError.
[[nodiscard]] RichText fill_in(const Navigator& navigator, std::string_view text);

struct LessonPage {
  RichText question;
  RichText text;
  /// The chart's bars or points, with their labels.
  std::vector<std::pair<std::string, NamedValue>> points;
  std::vector<std::string> failed_checks;
};

/// Takes the navigator to the step's place. Throws LessonError.
[[nodiscard]] LessonPage open_page(Navigator& navigator, const LessonStep& step);

}  // namespace wg::viz
