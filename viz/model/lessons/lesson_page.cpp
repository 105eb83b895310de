#include "viz/model/lessons/lesson_page.h"

#include <fmt/format.h>

#include <cstring>

#include "core/format/extension.h"
#include "core/lesson/lesson_text.h"
#include "viz/model/lessons/lesson_place.h"

namespace wg::viz {
namespace {

constexpr std::size_t kMostBars = 12;
constexpr std::size_t kMostPoints = 256;

std::vector<std::pair<std::string, NamedValue>> points_of(const Navigator& navigator, const Chart& chart) {
  std::vector<std::pair<std::string, NamedValue>> points;
  points.reserve(chart.bars.size());
  for (const auto& [label, expression] : chart.bars) points.emplace_back(label, lesson_value(navigator, expression));
  if (!chart.curve.empty()) {
    for (const auto& [label, value] : printed_values(navigator.recording())) {
      if (label.starts_with(chart.curve + " ")) points.emplace_back(label.substr(chart.curve.size() + 1), value);
    }
  }
  if (points.empty()) throw LessonError(fmt::format("the program printed no line `{} LABEL: NUMBER`", chart.curve));
  if (const std::size_t most = chart.curve.empty() ? kMostBars : kMostPoints; points.size() > most)
    throw LessonError(fmt::format("the chart has {} values, and room for {}", points.size(), most));
  for (const auto& [label, value] : points) {
    if (!(value.number >= 0)) throw LessonError(fmt::format("`{}` cannot be charted: it is {}", label, value.text));
  }
  return points;
}

std::string squeezed(std::string_view text) {
  std::string plain = lower_case(std::string(text));
  for (std::size_t at = 0; (at = plain.find("×", at)) != std::string::npos;) plain.replace(at, std::strlen("×"), "x");
  std::erase(plain, ' ');
  return plain;
}

}  // namespace

std::string plain_text(const RichText& text) {
  std::string plain;
  for (const Phrase& phrase : text) plain += phrase.text;
  return plain;
}

bool is_answer(std::string_view typed, const LessonPage& page) {
  std::string wanted = squeezed(plain_text(page.answer));
  const std::string given = squeezed(typed);
  if (given == wanted) return true;
  std::erase(wanted, ',');
  const std::size_t unit = std::min(wanted.find_first_not_of("-0123456789."), wanted.size());
  const std::optional<double> number = number_in(wanted.substr(0, unit));
  if (!number || wanted.find_first_of("0123456789", unit) != std::string::npos) return false;
  std::string digits =
      given.ends_with(wanted.substr(unit)) ? given.substr(0, given.size() - (wanted.size() - unit)) : given;
  // A comma parts thousands, or is the decimal point.
  std::string with_point = digits;
  std::ranges::replace(with_point, ',', '.');
  const bool parts_thousands = digits.size() - digits.rfind(',') == 4;
  if (parts_thousands) std::erase(digits, ',');
  return number_in(digits) == number || number_in(with_point) == number;
}

RichText fill_in(const Navigator& navigator, std::string_view text) {
  RichText phrases;
  while (!text.empty()) {
    const std::size_t open = text.find_first_of("{`");
    if (open > 0) phrases.push_back({std::string(text.substr(0, open))});
    if (open == std::string_view::npos) break;
    const bool is_code = text[open] == '`';
    const std::size_t close = text.find(is_code ? '`' : '}', open + 1);
    if (close == std::string_view::npos) throw LessonError(fmt::format("a {} is never closed", text[open]));
    const std::string_view inside = text.substr(open + 1, close - open - 1);
    phrases.push_back(is_code ? Phrase{std::string(inside), Phrase::Style::Code}
                              : Phrase{lesson_value(navigator, inside).text, Phrase::Style::Value});
    text.remove_prefix(close + 1);
  }
  return phrases;
}

LessonPage words_of_step(const Navigator& navigator, const LessonStep& step) {
  if (const std::string fault = fault_of_question(step); !fault.empty()) throw LessonError(fault);
  LessonPage page{.question = fill_in(navigator, step.question),
                  .answer = fill_in(navigator, step.answer),
                  .text = fill_in(navigator, step.text)};
  for (const std::string& choice : step.choices) {
    // A value's colour would give the right one away.
    for (Phrase& phrase : page.choices.emplace_back(fill_in(navigator, choice)))
      phrase.style = phrase.style == Phrase::Style::Value ? Phrase::Style::Plain : phrase.style;
  }
  return page;
}

LessonPage open_page(Navigator& navigator, const LessonStep& step) {
  go_to(navigator, step.place);
  LessonPage page = words_of_step(navigator, step);
  if (step.chart) page.points = points_of(navigator, *step.chart);
  for (const std::string& check : step.checks) {
    if (!holds(navigator, check)) page.failed_checks.push_back(check);
  }
  return page;
}

}  // namespace wg::viz
