#include "app/cli/exercises.h"

#include <fmt/format.h>

#include <future>
#include <set>

#include "app/cli/destination.h"
#include "app/exercises/exercise_work.h"
#include "app/exercises/mark_reports.h"
#include "app/session/interrupts.h"
#include "core/explain/wording.h"
#include "core/format/extension.h"
#include "core/system/files.h"
#include "core/system/temp_folder.h"

namespace wg::app::cli {
namespace {

namespace fs = std::filesystem;

/// A bundled one by its name or number; else the word is a file.
Exercise exercise_named(const std::string& word) {
  std::size_t number = 0;
  for (Exercise& exercise : exercises_in(data_folder() / "exercises")) {
    if (++number; word == exercise.name || word == std::to_string(number)) return std::move(exercise);
  }
  if (std::error_code ignored; !fs::is_regular_file(word, ignored))
    throw ExerciseError(fmt::format("There is no exercise or file named {}. `warpglass exercises` lists them.", word));
  return read_exercise(word);
}

void write_handout(const Exercise& exercise, const Arguments& arguments, std::ostream& out) {
  if (!exercise.answers.empty()) throw ExerciseError(exercise.file.filename().string() + " is a handout already.");
  if (std::error_code ignored;
      fs::exists(arguments.handout_file, ignored) &&
      (!is_exercise_file(arguments.handout_file) || read_exercise(arguments.handout_file).answers.empty()))
    throw SaveError(arguments.handout_file.string() + " exists and is no handout, so it stays. Choose another name.");
  const Interrupts interrupts;
  Marker marker(exercise, arguments.session);
  if (const Marks marks = marker.mark(exercise.file, interrupts.token()); !marks.passes())
    throw ExerciseError("The solution must pass its own exercise, with inputs that are the same in every run.\n" +
                        marks_text(marks));
  const TempFolder scratch;
  begin_work(exercise, scratch.path() / "start.cu");
  if (marker.mark(scratch.path() / "start.cu", interrupts.token()).passes())
    throw ExerciseError("The starting file passes already, so there is nothing to do in this exercise.");
  save_file(arguments.handout_file, handout_file(exercise, marker.answers(interrupts.token())));
  out << fmt::format("Wrote {}. It has the answers' values, and not the solution.\n", arguments.handout_file.string());
}

std::vector<fs::path> solutions_in(const fs::path& folder, const Exercise& exercise) {
  std::set<fs::path> files;
  for (auto entry = fs::recursive_directory_iterator(folder); entry != fs::end(entry); ++entry) {
    // Editors, git and macOS leave hidden files beside the real ones.
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (entry->is_regular_file() && lower_extension(*entry) == ".cu" && !fs::equivalent(*entry, exercise.file)) {
      files.insert(*entry);
    }
  }
  if (files.empty()) throw ExerciseError(fmt::format("There is no .cu file in {}.", folder.string()));
  return {files.begin(), files.end()};
}

/// As many at once as there are cores, since most of the time goes into compiling. `tell` gets them in order.
std::vector<Marks> mark_all(Marker& marker, const std::vector<fs::path>& files, const std::stop_token& stop,
                            const std::function<void(const Marks&)>& tell) {
  std::vector<Marks> all;
  std::deque<std::future<Marks>> under_way;
  for (std::size_t next = 0; all.size() < files.size();) {
    if (next < files.size() && under_way.size() < std::max(1U, std::thread::hardware_concurrency())) {
      under_way.push_back(
          std::async(std::launch::async, [&, index = next++] { return marker.mark(files[index], stop); }));
      continue;
    }
    tell(all.emplace_back(under_way.front().get()));
    under_way.pop_front();
  }
  return all;
}

}  // namespace

void list_exercises(std::ostream& out) {
  const std::vector<Exercise> exercises = exercises_in(data_folder() / "exercises");
  if (exercises.empty()) throw ExerciseError(fmt::format("There are no exercises in {}.", data_folder().string()));
  std::size_t width = 0;
  for (const Exercise& exercise : exercises) width = std::max(width, exercise.name.size());
  for (const Exercise& exercise : exercises) {
    const bool has_passed = ExerciseWork(exercise, exercise_work_folder()).progress().has_passed;
    out << fmt::format("{:{}}  {}{}\n", exercise.name, width, exercise.title, has_passed ? " (passed)" : "");
  }
  if (!out.flush()) throw ExerciseError("Cannot write the list to stdout.");
}

void take_up_exercise(const Arguments& arguments, std::ostream& out) {
  const Exercise exercise = exercise_named(arguments.exercise);
  if (!arguments.handout_file.empty()) write_handout(exercise, arguments, out);
  if (const fs::path& file = arguments.output_file; !file.empty()) {
    if (!begin_work(exercise, file) && read_file(file) != starting_file(exercise))
      throw SaveError(file.string() +
                      " exists and may hold your work, so it stays. Remove it, or choose another name.");
  } else if (arguments.handout_file.empty()) {
    SessionOptions options = arguments.session;
    options.inputs = {exercise.file};
    if (!arguments.solution.empty()) options.inputs.push_back(arguments.solution);
    run_window(std::move(options), data_folder());
  }
}

bool check_solutions(const Arguments& arguments, std::ostream& out) {
  Marker marker(exercise_named(arguments.exercise), arguments.session);
  const Exercise& exercise = marker.exercise();
  if (std::error_code ignored;
      !fs::is_directory(arguments.solution, ignored) && !fs::is_regular_file(arguments.solution, ignored))
    throw ExerciseError(fmt::format("There is no file or folder named {}.", arguments.solution.string()));
  const bool is_folder = fs::is_directory(arguments.solution);
  const std::vector<fs::path> files =
      is_folder ? solutions_in(arguments.solution, exercise) : std::vector{arguments.solution};
  SessionOptions read{.inputs = files};
  read.inputs.push_back(exercise.file);
  for (const fs::path& output : {arguments.json_file, arguments.csv_file}) read.require_not_an_input(output);
  Destination json(arguments.json_file);
  Destination csv(arguments.csv_file);
  const bool has_text = !json.is_stdout() && !csv.is_stdout();

  const Interrupts interrupts;
  const std::vector<Marks> all = mark_all(marker, files, interrupts.token(), [&](const Marks& marks) {
    if (has_text) out << (is_folder ? marks_line(marks) : marks_text(marks)) << std::flush;
  });
  const auto passed = static_cast<std::size_t>(std::ranges::count_if(all, &Marks::passes));
  if (has_text && is_folder) out << fmt::format("{} of {} passed.\n", passed, counted(all.size(), "file"));
  json.write(is_folder ? marks_json(exercise, all) : marks_json(exercise, all.front()), out);
  csv.write(marks_csv(exercise, all), out);
  if (!out.flush()) throw SaveError("Cannot write the marks to stdout.");
  return passed == all.size();
}

}  // namespace wg::app::cli
