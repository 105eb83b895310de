// Runs a solution in an exercise's harness.
#pragma once

#include <stop_token>

#include "app/exercises/exercise.h"
#include "app/session/session.h"
#include "core/trace/recording.h"

namespace wg::app {

/// `base` with the program that runs `solution` at one size. Unless `base` names an engine, the CPU runs it, so that
/// every machine gives the same marks. Throws ExerciseError.
[[nodiscard]] SessionOptions harnessed(SessionOptions base, const Exercise& exercise,
                                       const std::filesystem::path& solution, std::size_t size);
/// Those files of such a program that are not the student's.
[[nodiscard]] std::vector<std::filesystem::path> harness_files(const Exercise& exercise);

struct ExerciseRun {
  /// It has an end.
  Recording recording;
  /// Of each of its files.
  std::vector<std::filesystem::path> paths;
  bool is_out_of_time = false;

  [[nodiscard]] bool is_harness(const Exercise& exercise, const HostCall& call) const;
};

/// In a folder of its own, with no input, and to its end or the exercise's time limit. Throws Cancelled.
[[nodiscard]] ExerciseRun run_in_harness(const SessionOptions& base, const Exercise& exercise,
                                         const std::filesystem::path& solution, std::size_t size,
                                         const std::stop_token& stop);

}  // namespace wg::app
