// Marks solutions of an exercise.
#pragma once

#include <mutex>
#include <stop_token>

#include "app/exercises/exercise.h"
#include "app/session/session.h"
#include "viz/model/panels/exercise_state.h"

namespace wg::app {

struct Marks {
  std::filesystem::path solution;
  std::vector<viz::Goal> goals;

  [[nodiscard]] std::size_t held() const;
  [[nodiscard]] bool passes() const { return held() == goals.size(); }
};

/// The right output at each size, no errors, and then the limits. None has been tried.
[[nodiscard]] std::vector<viz::Goal> goals_of(const Exercise& exercise);

/// Any number of threads may use one at once. Its calls build and run programs with the user's rights. They throw
/// Cancelled, and std::runtime_error where the fault is not the student's.
class Marker {
 public:
  /// Programs are built and run as `options` say.
  Marker(Exercise exercise, SessionOptions options) : exercise_(std::move(exercise)), options_(std::move(options)) {}

  [[nodiscard]] const Exercise& exercise() const { return exercise_; }
  /// For each size. Unless the exercise has them, the first call runs its solution.
  [[nodiscard]] const std::vector<Answers>& answers(const std::stop_token& stop);
  /// `text` stands in for what the file holds.
  [[nodiscard]] Marks mark(const std::filesystem::path& solution, const std::stop_token& stop,
                           const std::optional<std::string>& text = {});

 private:
  const Exercise exercise_;
  const SessionOptions options_;
  std::mutex mutex_;
  std::vector<Answers> answers_ = exercise_.answers;
};

}  // namespace wg::app
