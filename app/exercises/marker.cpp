#include "app/exercises/marker.h"

#include <fmt/format.h>

#include "app/exercises/outputs.h"
#include "core/analysis/races/moments.h"
#include "core/explain/kernel_name.h"
#include "core/explain/wording.h"
#include "viz/model/lessons/lesson_values.h"
#include "viz/views/view_list.h"

namespace wg::app {
namespace {

using viz::Goal;

void settle(Goal& goal, std::string fault) {
  goal.state = fault.empty() ? Goal::State::Holds : Goal::State::Fails;
  goal.why = std::move(fault);
}

std::string at_line(const std::string& file, std::uint32_t line, const std::string& message) {
  return line == 0 ? message : fmt::format("{}:{}: {}", file, line, message);
}

/// Why the program did not come to its end. Empty if it did.
std::string why_unfinished(const ExerciseRun& run, const Exercise& exercise, bool is_own_solution = false) {
  const RunEnd& end = *run.recording.end();
  if (run.is_out_of_time) return fmt::format("It did not end within {}.", counted(exercise.seconds, "second"));
  if (end.outcome == Outcome::Exited)
    return end.exit_code == 0 ? "" : fmt::format("The program exited with status {}.", end.exit_code);
  const std::vector<Diagnostic>& said = run.recording.diagnostics();
  if (const auto error = std::ranges::find(said, Severity::Error, &Diagnostic::severity); error != said.end()) {
    const auto file = std::ranges::find(run.recording.files(), error->file_name, &SourceFile::name);
    const bool is_in_harness =
        !is_own_solution && file != run.recording.files().end() && file->text.ends_with(exercise.harness);
    if (!is_in_harness) return "It does not build. " + at_line(error->file_name, error->line, error->message);
    return fmt::format(
        "It does not build with the harness: {}. Keep the starting file's names and parameters, close every brace, and "
        "have no main function.",
        error->message);
  }
  return end.message;
}

std::string first_error_of(const Recording& recording) {
  const Finding* error = first_error(recording);
  // It is only a warning elsewhere, but the output is then right by luck.
  for (const Launch& launch : recording.launches()) {
    const auto unwritten =
        std::ranges::find(launch.findings, FindingKind(FindingKind::UninitializedRead), &Finding::kind);
    if (error == nullptr && unwritten != launch.findings.end()) error = &*unwritten;
  }
  if (error == nullptr) return {};
  const bool has_line = error->file >= 0 && !error->lines.empty();
  return at_line(has_line ? recording.files()[error->file].name : "", has_line ? error->lines.front() : 0,
                 error->message);
}

/// Why a limit does not hold. Empty if it does.
std::string why_past(const Recording& recording, const std::string& check) {
  if (recording.launches().empty()) return "No kernel ran.";
  viz::Navigator navigator(recording, false, viz::built_in_views());
  for (const Launch& launch : recording.launches()) {
    navigator.apply(viz::action::SelectLaunch{launch.begin.launch});
    const std::string name = short_kernel_name(recording.kernel_of(launch).name);
    try {
      if (viz::holds(navigator, check)) continue;
      const viz::Comparison parts = viz::comparison_in(check);
      return fmt::format("In {} it is {}, and must be {} {}.", name, viz::lesson_value(navigator, parts.left).text,
                         parts.sign, viz::lesson_value(navigator, parts.right).text);
    } catch (const LessonError& error) {
      return fmt::format("For {}, {}.", name, error.what());
    }
  }
  return {};
}

}  // namespace

std::size_t Marks::held() const { return std::ranges::count(goals, Goal::State::Holds, &Goal::state); }

std::vector<Goal> goals_of(const Exercise& exercise) {
  std::vector<Goal> goals;
  goals.reserve(exercise.sizes.size() + 1 + exercise.limits.size());
  for (std::size_t size = 0; size < exercise.sizes.size(); ++size)
    goals.push_back(
        {.kind = Goal::Kind::Output, .text = "The right output at " + exercise.size_name(size), .size = size});
  goals.push_back({.kind = Goal::Kind::NoErrors, .text = "No errors"});
  for (const Exercise::Limit& limit : exercise.limits)
    goals.push_back({.kind = Goal::Kind::Limit, .text = limit.says, .size = exercise.sizes.size() - 1});
  return goals;
}

const std::vector<Answers>& Marker::answers(const std::stop_token& stop) {
  const std::scoped_lock lock(mutex_);
  while (answers_.size() < exercise_.sizes.size()) {
    const ExerciseRun run = run_in_harness(options_, exercise_, exercise_.file, answers_.size(), stop);
    std::string fault = why_unfinished(run, exercise_, true);
    if (fault.empty()) fault = first_error_of(run.recording);
    if (!fault.empty()) {
      throw ExerciseError(fmt::format("The solution in {} fails at {}. {}", exercise_.file.filename().string(),
                                      exercise_.size_name(answers_.size()), fault));
    }
    answers_.push_back(answers_of(run, exercise_));
  }
  return answers_;
}

Marks Marker::mark(const std::filesystem::path& solution, const std::stop_token& stop,
                   const std::optional<std::string>& text) {
  const std::vector<Answers>& wanted = answers(stop);
  SessionOptions options = options_;
  if (text) options.build.overlays[weakly_canonical(solution)] = *text;
  Marks marks{solution, goals_of(exercise_)};
  const std::size_t sizes = exercise_.sizes.size();
  Goal& no_errors = marks.goals[sizes];
  for (std::size_t size = 0; size < sizes; ++size) {
    const ExerciseRun run = run_in_harness(options, exercise_, solution, size, stop);
    const RunEnd& end = *run.recording.end();
    // With no file read, it is this machine that cannot build.
    if (end.outcome == Outcome::CouldNotRun && run.recording.files().empty()) throw ExerciseError(end.message);
    if (std::string error = first_error_of(run.recording); !error.empty() && no_errors.state != Goal::State::Fails) {
      settle(no_errors, std::move(error));
      no_errors.size = size;
    }
    if (std::string fault = why_unfinished(run, exercise_); !fault.empty()) {
      settle(marks.goals[size], std::move(fault));
      return marks;
    }
    OutputVerdict verdict = judge_output(run, exercise_, wanted[size]);
    settle(marks.goals[size], std::move(verdict.fault));
    marks.goals[size].wrong = std::move(verdict.wrong);
    for (std::size_t limit = 0; size + 1 == sizes && limit < exercise_.limits.size(); ++limit)
      settle(marks.goals[sizes + 1 + limit], why_past(run.recording, exercise_.limits[limit].check));
  }
  if (no_errors.state == Goal::State::Untried) settle(no_errors, "");
  return marks;
}

}  // namespace wg::app
