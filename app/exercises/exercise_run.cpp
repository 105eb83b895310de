#include "app/exercises/exercise_run.h"

#include <fmt/format.h>

#include <set>

#include "app/session/queue.h"
#include "core/system/files.h"
#include "core/system/process.h"
#include "core/system/temp_folder.h"
#include "core/text/regex.h"
#include "core/trace/codec.h"

namespace wg::app {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

/// A source can keep a compiler busy for ever.
constexpr std::chrono::minutes kMostBuildTime{5};
constexpr std::uintmax_t kMostSolutionBytes = 16 << 20;
constexpr std::chrono::milliseconds kPatience{100};

fs::path helper_header() { return fs::weakly_canonical(data_folder() / "exercises/include/exercise.h"); }

/// The student's file in place of their part, above the harness. Their macros reach neither the harness nor its
/// headers, unless the starting file has them too.
std::string harness_around(const std::string& file_name, const Exercise& exercise) {
  std::string text;
  for (const Regex::Groups& line : Regex("(?:^|\n)(#include [^\n]*)").find_all(exercise.harness))
    text += std::string(line[1]) + '\n';
  for (const Regex::Groups& line : Regex("(?:^|\n)(#include <[^\n]*)").find_all(exercise.start))
    text += std::string(line[1]) + '\n';
  std::set<std::string> names;
  for (const Regex::Groups& name : Regex(R"(\b[A-Za-z]\w*)").find_all(exercise.harness)) names.emplace(name[0]);
  for (const Regex::Groups& macro : Regex(R"(#\s*define\s+(\w+))").find_all(exercise.start))
    names.erase(std::string(macro[1]));
  const auto each_name = [&](const char* verb) {
    for (const std::string& name : names) text += fmt::format(R"x(_Pragma("{}_macro(\"{}\")") )x", verb, name);
    text += '\n';
  };
  each_name("push");
  text += fmt::format("#include <{}>\n", file_name);
  each_name("pop");
  // The harness keeps the numbers of its lines.
  const std::int64_t spare = exercise.harness_line - 1 - std::ranges::count(text, '\n');
  return text + (spare >= 0 ? std::string(spare, '\n') : fmt::format("#line {}\n", exercise.harness_line)) +
         exercise.harness;
}

}  // namespace

std::vector<fs::path> harness_files(const Exercise& exercise) { return {exercise.file, helper_header()}; }

SessionOptions harnessed(SessionOptions base, const Exercise& exercise, const fs::path& solution, std::size_t size) {
  base.inputs = {exercise.file};
  base.program_arguments = exercise.sizes[size];
  base.build.include_folders.push_back(helper_header().parent_path());
  if (base.engine == EngineChoice::Auto) base.engine = EngineChoice::Cpu;
  base.engine_settings.timeout_seconds = exercise.seconds;
  base.engine_settings.kernel_pattern.clear();
  const fs::path place = fs::weakly_canonical(solution);
  if (place == exercise.file) return base;
  const std::string name = place.filename().string();
  if (name.find_first_of(">\\\n\r") != std::string::npos)
    throw ExerciseError(fmt::format("{:?} is a name that a compiler cannot include. Rename the file.", name));
  if (is_exercise_file(place)) base.build.overlays[place] = read_exercise(place).above_harness;
  // The compiler reads a file that is included as it is, unless it is laid over. Windows may have made it UTF-16.
  if (std::error_code ignored; file_size(place, ignored) <= kMostSolutionBytes)
    base.build.overlays.try_emplace(place, read_file(place));
  base.build.include_folders.push_back(place.parent_path());
  base.build.overlays[exercise.file] = harness_around(name, exercise);
  return base;
}

bool ExerciseRun::is_harness(const Exercise& exercise, const HostCall& call) const {
  if (call.file < 0 || std::cmp_greater_equal(call.file, paths.size())) return false;
  const fs::path& file = paths[static_cast<std::size_t>(call.file)];
  return file == exercise.file ? call.line >= exercise.harness_line : file == helper_header();
}

ExerciseRun run_in_harness(const SessionOptions& base, const Exercise& exercise, const fs::path& solution,
                           std::size_t size, const std::stop_token& stop) {
  const TempFolder folder;
  ExerciseRun run;
  SessionOptions options;
  try {
    options = harnessed(base, exercise, solution, size);
  } catch (const std::runtime_error& error) {
    // It is the fault of this one file, which must not keep a class's others from being marked.
    run.recording.apply(RunEnd{.outcome = Outcome::Crashed, .message = error.what()});
    return run;
  }
  if (!options.remote) options.working_folder = folder.path();
  options.stdin_file = "/dev/null";
  options.record_to.clear();
  options.engine_settings = {.keep_arrays = true};
  Queue<bool> news;
  const std::unique_ptr<Session> session = open_session(std::move(options), [&news] { news.push(true); });

  Clock::time_point deadline = Clock::now() + kMostBuildTime;
  bool has_started = false;
  while (!run.recording.end()) {
    std::ignore = news.pop(stop, kPatience);
    if (stop.stop_requested()) throw Cancelled();
    if (Clock::now() > deadline && !std::exchange(run.is_out_of_time, true)) session->send(Cancel{});
    try {
      for (Event& event : session->take_events()) {
        const auto* progress = std::get_if<Progress>(&event);
        if (progress != nullptr && progress->activity == Activity::Starting && !std::exchange(has_started, true))
          deadline = Clock::now() + std::chrono::seconds(exercise.seconds);
        run.recording.apply(std::move(event));
      }
    } catch (const MalformedData& error) {
      run.recording.apply(
          RunEnd{.outcome = Outcome::Crashed, .message = fmt::format("The run is damaged: {}.", error.what())});
    }
  }
  run.paths = session->build_facts().paths;
  return run;
}

}  // namespace wg::app
