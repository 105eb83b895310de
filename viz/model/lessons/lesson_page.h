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

[[nodiscard]] std::string plain_text(const RichText& text);

struct LessonPage {
  RichText question;
  /// Empty if the question takes none.
  RichText answer;
  std::vector<RichText> choices;
  RichText text;
  /// The chart's bars or points, with their labels.
  std::vector<std::pair<std::string, NamedValue>> points;
  std::vector<std::string> failed_checks;
};

/// Only the question, its answers and the text, from where the navigator is. Throws LessonError.
[[nodiscard]] LessonPage words_of_step(const Navigator& navigator, const LessonStep& step);
/// Whether what was typed is the page's answer, whatever its case and spaces. A number may lack its unit.
[[nodiscard]] bool is_answer(std::string_view typed, const LessonPage& page);
/// Takes the navigator to the step's place. Throws LessonError.
[[nodiscard]] LessonPage open_page(Navigator& navigator, const LessonStep& step);

}  // namespace wg::viz
