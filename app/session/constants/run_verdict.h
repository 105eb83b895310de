// Judges a launch against the same launch in another build of the program.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "app/session/constants/written_files.h"
#include "core/system/temp_folder.h"
#include "core/trace/recording.h"

namespace wg::app {

/// A whole run, with what is needed to judge one of its launches.
struct ObservedRun {
  Recording recording;
  std::uint32_t number = 0;
  /// The program's stdout from that launch on.
  std::string output;
  /// Its stderr from that launch on, and then the files that it wrote.
  std::vector<WrittenFile> files;
  /// Of the whole run's stdout, as far as a session keeps it.
  std::size_t stdout_bytes = 0;
  /// The constant's value in this build.
  std::int64_t value = 0;
  std::unique_ptr<TempFolder> folder = std::make_unique<TempFolder>();

  /// Null if the run did not get that far.
  [[nodiscard]] const Launch* launch() const {
    return number <= recording.launches().size() ? &recording.launches()[number - 1] : nullptr;
  }
  /// As kDumpVariable has it.
  [[nodiscard]] std::filesystem::path dump_folder() const { return folder->path() / std::to_string(number); }
};

/// Further runs of the program's own build, which show what its output is worth. They are made only if asked for.
struct ControlSource {
  /// One in which the launch does nothing. Null if there can be none.
  std::function<const ObservedRun*()> idle;
  /// One with no change at all.
  std::function<const ObservedRun&()> repeated;
};

/// By the arrays that the launch wrote, if they have the same sizes and meaning in both runs; else by the program's
/// output from the launch on. The message says which. `own` must have the launch. The verdict's launch is the caller's
/// to fill in.
[[nodiscard]] Verdict judge_run(const ObservedRun& own, const ObservedRun& tried, const ControlSource& controls);

}  // namespace wg::app
