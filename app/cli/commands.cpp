#include "app/cli/commands.h"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <iostream>
#include <iterator>
#include <optional>

#include "app/cli/arguments.h"
#include "app/cli/calibrate.h"
#include "app/cli/constant_sweep.h"
#include "app/cli/destination.h"
#include "app/cli/doctor.h"
#include "app/cli/exercises.h"
#include "app/cli/lessons.h"
#include "app/cli/pages.h"
#include "app/cli/program_data.h"
#include "app/cli/report.h"
#include "app/cli/required.h"
#include "app/cli/sweep_table.h"
#include "app/cli/unattended.h"
#include "app/remote/job.h"
#include "app/session/interrupts.h"
#include "app/slides/film.h"
#include "core/analysis/races/moments.h"
#include "core/explain/run_wording.h"
#include "core/explain/wording.h"
#include "core/export/sweep.h"
#include "core/file/output_file.h"
#include "core/file/recording_reader.h"
#include "core/system/files.h"

namespace wg::app::cli {
namespace {

ExitStatus conclude(const Recording& recording, std::ostream& out, std::ostream& err) {
  if (!out.flush()) throw SaveError("Cannot write the program's output to stdout.");
  const RunEnd& end = *recording.end();
  if (end.outcome != Outcome::Exited) {
    err << "warpglass: " << end.message << '\n';
    return end.outcome == Outcome::CouldNotRun ? ExitStatus::CouldNotRun : ExitStatus::Failed;
  }
  if (end.exit_code != 0) {
    err << "warpglass: The program exited with status " << end.exit_code << ".\n";
    return ExitStatus::Failed;
  }
  return first_error(recording) != nullptr ? ExitStatus::Failed : ExitStatus::Fine;
}

/// For commands that print no report, so that a status of 1 comes with its reason, and a guessed launch with a word on
/// what it ran into.
ExitStatus conclude_with_errors(const Recording& recording, std::ostream& out, std::ostream& err) {
  for (const Launch& launch : recording.launches()) {
    const std::string& guess = launch.begin.guess;
    if (!guess.empty()) err << "warpglass: " << guess << '\n';
    for (const Finding& finding : launch.findings) {
      if (finding.severity == Severity::Error || !guess.empty()) err << finding_line(recording, finding);
    }
  }
  for (const Finding& finding : recording.findings()) {
    if (finding.severity == Severity::Error) err << finding_line(recording, finding);
  }
  if (const std::string text = unrecorded_text(recording); !text.empty()) err << "warpglass: " << text << '\n';
  return conclude(recording, out, err);
}

/// Throws SaveError if the command would write over a file that it reads, or that the program includes or links.
void require_harmless_outputs(const Arguments& arguments) {
  std::vector<std::filesystem::path> existing;
  for (const std::filesystem::path& name : {arguments.json_file, arguments.csv_file}) {
    if (name != "-") existing.push_back(name);
  }
  existing.push_back(arguments.output_file);
  // A recording may be saved over itself.
  const SessionOptions& session = arguments.session;
  if (session.inputs.size() != 1 || !is_recording(session.inputs.front())) existing.push_back(session.record_to);
  std::erase_if(existing, [](const std::filesystem::path& name) {
    std::error_code ignored;
    return !std::filesystem::is_regular_file(name, ignored);
  });
  if (existing.empty() || session.inputs.empty() || !arguments.lesson.empty()) return;
  SessionOptions whole = session;
  std::ranges::copy(remote::files_of_build(session), std::back_inserter(whole.inputs));
  for (const std::filesystem::path& name : existing) whole.require_not_an_input(name);
}

ExitStatus record(const Arguments& arguments, std::ostream& out, std::ostream& err) {
  const Recording recording = run_unattended(arguments.session, kNoLaunch, out, err, Sweeper(arguments.sweep));
  require_run(recording);
  warn_of_missing_sweeps(recording, arguments.sweep, err);
  const SessionOptions& session = arguments.session;
  if (session.records_data && !is_recording(session.inputs.front()) && !recording.launches().empty())
    err << "warpglass: " << session.record_to.string() << " holds the program's data; --no-data leaves it out.\n";
  return conclude_with_errors(recording, out, err);
}

ExitStatus trace(const Arguments& arguments, std::ostream& out, std::ostream& err) {
  Destination json(arguments.json_file);
  const Recording recording =
      run_unattended(arguments.session, arguments.picture.launch, json.is_stdout() ? err : out, err);
  const Launch& launch = require_launch(recording, arguments.picture.launch);
  json.write(json_trace(recording, launch, require_trace(launch, *arguments.picture.block)), out);
  if (!out.flush()) throw SaveError("Cannot write the trace to stdout.");
  return conclude_with_errors(recording, out, err);
}

ExitStatus report(const Arguments& arguments, std::ostream& out, std::ostream& err) {
  Destination json(arguments.json_file);
  const Recording recording = run_unattended(arguments.session, 0, json.is_stdout() ? err : out, err);
  require_run(recording);
  SpeedModel speeds(recording);
  const RunTimeline timeline = timeline_of(recording);
  if (json.is_wanted()) json.write(json_report(speeds, timeline), out);
  if (!json.is_stdout()) out << (recording.output().empty() ? "" : "\n") << text_report(speeds, timeline);
  if (!out.flush()) throw SaveError("Cannot write the report to stdout.");
  return conclude(recording, out, err);
}

ExitStatus sweep(const Arguments& arguments, std::ostream& out, std::ostream& err) {
  Destination json(arguments.json_file);
  Destination csv(arguments.csv_file);
  const bool has_table = !json.is_stdout() && !csv.is_stdout();
  std::ostream& program_out = has_table ? out : err;
  SweepOptions options = arguments.sweep;
  const Recording recording = run_sweep(arguments.session, arguments.picture.launch, options, program_out, err);
  const Launch& launch = require_launch(recording, arguments.picture.launch);
  const std::vector<const Launch*> trials = swept_trials(recording, launch, options);
  json.write(sweep_json(recording, launch, trials), out);
  csv.write(sweep_csv(recording, trials), out);
  if (has_table) out << (recording.output().empty() ? "" : "\n") << sweep_table(recording, launch, trials);
  if (!out.flush()) throw SaveError("Cannot write the sweep to stdout.");
  if (!is_recording(arguments.session.inputs.front())) offer_constant_sweep(recording, launch, options, err);
  return conclude_with_errors(recording, out, err);
}

ExitStatus render(const Arguments& arguments, std::ostream& out, std::ostream& err) {
  if (!arguments.lesson.empty()) {
    render_lesson(arguments, err);
    return ExitStatus::Fine;
  }
  if (is_page(arguments.output_file)) return conclude_with_errors(write_run_page(arguments, out, err), out, err);
  const std::uint32_t launch = arguments.picture.launch;
  // The Map and the Timeline play across launches, and the roofline has them all.
  const PictureOptions& picture = arguments.picture;
  const bool is_of_run = picture.view == viz::View::Timeline && picture.later_views.empty();
  const Recording recording =
      run_unattended(arguments.session,
                     !picture.link.empty() || picture.draws(viz::View::Map) || picture.draws(viz::View::Timeline) ||
                             picture.draws(viz::View::Speed)
                         ? kEveryLaunch
                         : launch,
                     out, err);
  require_run(recording);
  if (!is_of_run || !recording.launches().empty() || picture.block || picture.thread)
    require_place(require_launch(recording, launch), picture);
  if (film_format(arguments.output_file) == FilmFormat::Png) {
    render_png(recording, arguments.picture, data_folder(), arguments.output_file);
  } else {
    const Interrupts interrupts;
    render_animation(recording, arguments.picture, data_folder(), arguments.output_file, interrupts.token());
  }
  return conclude_with_errors(recording, out, err);
}

ExitStatus show_window(const Arguments& arguments) {
  // A mistyped name is better told in the terminal where it was typed.
  for (const std::filesystem::path& input : arguments.session.inputs) {
    if (!std::filesystem::exists(input)) {
      throw std::runtime_error(fmt::format("Cannot read {}: No such file or directory.", input.string()));
    }
  }
  SessionOptions options = arguments.session;
  const std::optional<RunEnd> end = run_window(options, data_folder());
  // Closing the window on a program that still runs is no failure.
  if (!end || end->outcome == Outcome::Cancelled) return ExitStatus::Fine;
  if (end->outcome == Outcome::CouldNotRun) throw std::runtime_error(end->message);
  return end->outcome == Outcome::Exited && end->exit_code == 0 ? ExitStatus::Fine : ExitStatus::Failed;
}

ExitStatus carry_out(const Arguments& arguments, std::ostream& out, std::ostream& err) {
  require_harmless_outputs(arguments);
  switch (arguments.action) {
    case Action::Record:
      return record(arguments, out, err);
    case Action::Report:
      return report(arguments, out, err);
    case Action::Trace:
      return trace(arguments, out, err);
    case Action::Variables:
      return conclude_with_errors(write_variables(arguments, out, err), out, err);
    case Action::Array:
      return conclude_with_errors(write_array(arguments, out, err), out, err);
    case Action::Sweep:
      return sweep(arguments, out, err);
    case Action::Lessons:
      list_lessons(out);
      return ExitStatus::Fine;
    case Action::Lesson:
      open_lesson(arguments);
      return ExitStatus::Fine;
    case Action::Site:
      write_lesson_site(arguments, out, err);
      return ExitStatus::Fine;
    case Action::Exercises:
      list_exercises(out);
      return ExitStatus::Fine;
    case Action::Exercise:
      take_up_exercise(arguments, out);
      return ExitStatus::Fine;
    case Action::Check:
      return check_solutions(arguments, out) ? ExitStatus::Fine : ExitStatus::Failed;
    case Action::Calibrate:
      calibrate(arguments, out, err);
      return ExitStatus::Fine;
    case Action::Doctor:
      return run_doctor(arguments.session, out);
    case Action::Render:
      return render(arguments, out, err);
    case Action::Window:
      return show_window(arguments);
  }
  return ExitStatus::CouldNotRun;
}

}  // namespace

ExitStatus run_command_line(std::vector<std::string> words, std::ostream& out, std::ostream& err,
                            std::shared_ptr<LocalRunner> local) {
  try {
    const std::optional<Arguments> arguments = parse_arguments(std::move(words), out, std::move(local));
    return arguments ? carry_out(*arguments, out, err) : ExitStatus::Fine;
  } catch (const std::exception& error) {
    err << "warpglass: " << error.what() << '\n';
    return ExitStatus::CouldNotRun;
  }
}

int run_main(int argc, char** argv, std::shared_ptr<LocalRunner> local) {
  // A file size limit then fails the write, which is reported, instead of ending the process.
  std::signal(SIGXFSZ, SIG_IGN);
  return static_cast<int>(run_command_line({argv + 1, argv + argc}, std::cout, std::cerr, std::move(local)));
}

}  // namespace wg::app::cli
