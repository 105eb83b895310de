// The output of a run: the arrays that its harness copies back, as the kernels left them. What the program prints, and
// what the host does with them, counts for nothing.
#pragma once

#include "app/exercises/exercise_run.h"
#include "viz/model/map/wrong_cells.h"

namespace wg::app {

/// Of the exercise's own solution. Throws ExerciseError if it has none that could be marked against.
[[nodiscard]] Answers answers_of(const ExerciseRun& run, const Exercise& exercise);

struct OutputVerdict {
  /// A sentence or two. Empty if all is right.
  std::string fault;
  viz::WrongCells wrong;
};

[[nodiscard]] OutputVerdict judge_output(const ExerciseRun& run, const Exercise& exercise, const Answers& answers);

}  // namespace wg::app
