// An exercise, which is one .cu file. See docs/reference/exercise-files.md.
#pragma once

#include <filesystem>
#include <stdexcept>
#include <string>
#include <vector>

namespace wg::app {

/// The message says what is wrong, and where.
struct ExerciseError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The numbers of each array that the harness copies back, in order. NaN stands where any will do.
using Answers = std::vector<std::vector<double>>;

struct Exercise {
  struct Limit {
    std::string says;
    /// As a lesson's. It must hold for each launch, at the last size.
    std::string check;
  };

  /// Canonical.
  std::filesystem::path file;
  std::string name;
  std::string title;
  std::string task;
  std::vector<std::string> hints;
  /// The program's arguments for each run.
  std::vector<std::vector<std::string>> sizes;
  std::vector<Limit> limits;
  /// Of floats, as a share of the right value, or of 1 if that is smaller.
  double tolerance = 1e-5;
  /// For each run, without its build.
  std::uint32_t seconds = 10;
  /// For each size. Empty in a file that has the solution instead.
  std::vector<Answers> answers;

  /// The student's part, as they get it.
  std::string start;
  /// The file's text up to the harness, which is the solution unless START is defined.
  std::string above_harness;
  /// From its mark to the end of the file, and the number of its first line.
  std::string harness;
  std::uint32_t harness_line = 0;

  /// Such as "size 5 × 7".
  [[nodiscard]] std::string size_name(std::size_t index) const;
};

/// By its first words. False for a file that cannot be read.
[[nodiscard]] bool is_exercise_file(const std::filesystem::path& file);
/// Runs nothing. Throws std::runtime_error.
[[nodiscard]] Exercise read_exercise(const std::filesystem::path& file);
/// The bundled ones, in their order.
[[nodiscard]] std::vector<Exercise> exercises_in(const std::filesystem::path& folder);

/// The student's part, under its task as a comment.
[[nodiscard]] std::string starting_file(const Exercise& exercise);
/// An exercise file with `answers` in place of the solution.
[[nodiscard]] std::string handout_file(const Exercise& exercise, const std::vector<Answers>& answers);

}  // namespace wg::app
