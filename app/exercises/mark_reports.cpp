#include "app/exercises/mark_reports.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "core/export/csv.h"

namespace wg::app {
namespace {

using Json = nlohmann::ordered_json;
using viz::Goal;

constexpr std::array kGoalKindWords{"output", "no_errors", "limit"};
constexpr std::array kGoalStateWords{"untried", "holds", "fails"};

const char* word_of(Goal::State state) { return kGoalStateWords.at(static_cast<std::size_t>(state)); }

/// Students name their files and write their programs' messages, and a terminal obeys control codes.
std::string printable(std::string text) {
  std::ranges::replace_if(text, [](unsigned char byte) { return byte < ' ' || byte == '\x7f'; }, ' ');
  return text;
}

std::string first_reason(const Marks& marks) {
  // An error is the likely cause of a wrong output.
  auto failed = std::ranges::find(marks.goals, Goal::Kind::NoErrors, &Goal::kind);
  if (failed->state != Goal::State::Fails) failed = std::ranges::find(marks.goals, Goal::State::Fails, &Goal::state);
  return failed == marks.goals.end() ? "" : fmt::format("{}: {}", failed->text, failed->why);
}

std::string tally(const Marks& marks) {
  return fmt::format("{}: {}, with {} of {} goals", printable(marks.solution.string()),
                     marks.passes() ? "passes" : "does not pass", marks.held(), marks.goals.size());
}

Json json_of(const Marks& marks) {
  Json goals = Json::array();
  for (const Goal& goal : marks.goals) {
    goals.push_back({{"goal", goal.text},
                     {"kind", kGoalKindWords.at(static_cast<std::size_t>(goal.kind))},
                     {"state", word_of(goal.state)},
                     {"why", goal.why}});
  }
  return {{"file", marks.solution.string()}, {"passed", marks.passes()}, {"goals", std::move(goals)}};
}

std::string dumped(const Exercise& exercise, const Json& rest) {
  Json whole{{"exercise", exercise.name}};
  whole.update(rest);
  return whole.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace

std::string marks_text(const Marks& marks) {
  std::string text;
  for (const Goal& goal : marks.goals) {
    text += fmt::format("{:8}{}\n", word_of(goal.state), printable(goal.text));
    if (!goal.why.empty()) text += fmt::format("{:8}{}\n", "", printable(goal.why));
  }
  return text + tally(marks) + ".\n";
}

std::string marks_line(const Marks& marks) {
  return fmt::format("{}.{}{}\n", tally(marks), marks.passes() ? "" : " ", printable(first_reason(marks)));
}

std::string marks_json(const Exercise& exercise, const Marks& marks) { return dumped(exercise, json_of(marks)); }

std::string marks_json(const Exercise& exercise, std::span<const Marks> folder) {
  Json solutions = Json::array();
  for (const Marks& marks : folder) solutions.push_back(json_of(marks));
  return dumped(exercise,
                {{"passed", std::ranges::all_of(folder, &Marks::passes)}, {"solutions", std::move(solutions)}});
}

std::string marks_csv(const Exercise& exercise, std::span<const Marks> all) {
  std::string text = "file,passed,goals_held";
  for (const Goal& goal : goals_of(exercise)) text += "," + text_cell(goal.text);
  text += ",why\n";
  for (const Marks& marks : all) {
    text += fmt::format("{},{},{}", text_cell(marks.solution.string()), marks.passes(), marks.held());
    for (const Goal& goal : marks.goals) text += fmt::format(",{}", word_of(goal.state));
    text += fmt::format(",{}\n", text_cell(first_reason(marks)));
  }
  return text;
}

}  // namespace wg::app
