// A source of events: a program being built and run, or a recording being read. The work happens on other threads
// and in other processes, so no call here blocks unless it says so.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/trace/events.h"
#include "cuda_backend/build/inputs/options.h"

namespace wg::app {

[[nodiscard]] inline Progress program_starts() {
  return {.text = "Running the program", .activity = Activity::Starting};
}

class LocalRunner;
class Runner;

/// Refuses every program, as the viewer alone must.
[[nodiscard]] std::shared_ptr<LocalRunner> no_engines();

enum class EngineChoice { Auto, Gpu, Cpu };

struct SessionOptions {
  /// Source files, or one .wgr recording.
  std::vector<std::filesystem::path> inputs;

  /// The session fills in `sources`, `arch` and `target`.
  build::BuildOptions build;

  /// What builds and runs programs on this machine. Whoever links the engines sets it to local_engines().
  std::shared_ptr<LocalRunner> local = no_engines();
  /// Another machine to do so in its place, if not null. `working_folder` is then one of its own.
  std::shared_ptr<Runner> remote;
  EngineChoice engine = EngineChoice::Auto;
  /// The GPU to simulate: a profile's name or file. Giving one makes Auto take the CPU engine.
  std::optional<std::string> gpu_profile;
  Configure engine_settings;

  std::vector<std::string> program_arguments;
  /// Set for the program, on top of ours.
  std::map<std::string, std::string> environment;
  /// Empty for the current folder.
  std::filesystem::path working_folder;
  /// The file that the program reads as stdin. When empty, it reads ours.
  std::filesystem::path stdin_file;

  /// Whether a run on a GPU is followed by one for the times of its calls.
  bool measures_times = false;

  /// Where to write the recording as the run goes. Empty for nowhere.
  std::filesystem::path record_to;
  /// Whether that file gets whole arrays and variables, which can be private.
  bool records_data = true;
  /// Whether the events have all of the program's output, and not only what a recording keeps. The program then waits
  /// while too much of it has not been taken.
  bool passes_all_output = false;

  /// Throws SaveError if `output` is a file that the run reads.
  void require_not_an_input(const std::filesystem::path& output) const;
};

class Session {
 public:
  /// Ends the program if it still runs.
  virtual ~Session() = default;

  /// The events since the last call. Every failure arrives as a RunEnd, and the last event is always one.
  [[nodiscard]] virtual std::vector<Event> take_events() = 0;

  /// Blocks until take_events() has something, or the RunEnd has been taken.
  virtual void wait() = 0;

  /// Cancel works at any stage, the build too. A recording ignores the other commands.
  virtual void send(const Command& command) = 0;

  /// False for a recording.
  [[nodiscard]] virtual bool is_live() const = 0;

  /// At least as new as the events that have been taken. Empty for a recording.
  [[nodiscard]] virtual build::BuildFacts build_facts() const { return {}; }
};

/// `on_events` is called, on any thread, when there are events to take.
[[nodiscard]] std::unique_ptr<Session> open_session(SessionOptions options, std::function<void()> on_events = {});

}  // namespace wg::app
