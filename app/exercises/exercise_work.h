// A student's work on an exercise, and how far they have got. Both last from one start to the next.
#pragma once

#include <filesystem>

#include "app/exercises/exercise.h"

namespace wg::app {

struct ExerciseProgress {
  std::size_t hints_seen = 0;
  bool has_passed = false;
};

/// Empty if there is no home.
[[nodiscard]] std::filesystem::path exercise_work_folder();

class ExerciseWork {
 public:
  /// `folder` holds that of all exercises. Nothing is written yet.
  ExerciseWork(const Exercise& exercise, const std::filesystem::path& folder);

  /// The student's file, unless they bring their own.
  [[nodiscard]] const std::filesystem::path& file() const { return file_; }
  /// A file that is missing or damaged means none.
  [[nodiscard]] ExerciseProgress progress() const;
  /// Throws std::runtime_error.
  void keep(ExerciseProgress progress) const;

 private:
  std::filesystem::path file_;
};

/// Writes the starting file, unless there is a file of that name. Returns whether it did. Throws std::runtime_error.
bool begin_work(const Exercise& exercise, const std::filesystem::path& file);

}  // namespace wg::app
