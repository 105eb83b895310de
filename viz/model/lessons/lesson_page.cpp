#include "viz/model/lessons/lesson_page.h"

#include <fmt/format.h>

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

}  // namespace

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

LessonPage open_page(Navigator& navigator, const LessonStep& step) {
  go_to(navigator, step.place);
  LessonPage page{.question = fill_in(navigator, step.question), .text = fill_in(navigator, step.text)};
  if (step.chart) page.points = points_of(navigator, *step.chart);
  for (const std::string& check : step.checks) {
    if (!holds(navigator, check)) page.failed_checks.push_back(check);
  }
  return page;
}

}  // namespace wg::viz
