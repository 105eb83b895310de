// What the exercise's panel shows, and what it asks for.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "viz/model/map/wrong_cells.h"

namespace wg::viz {

struct Goal {
  enum class Kind { Output, NoErrors, Limit };
  enum class State { Untried, Holds, Fails };

  Kind kind = Kind::Output;
  std::string text;
  State state = State::Untried;
  /// Why it fails.
  std::string why;
  /// The index of the size that shows it.
  std::size_t size = 0;
  WrongCells wrong;
};

struct ExerciseState {
  std::string title;
  std::string task;
  /// Those that have been asked for.
  std::vector<std::string> hints;
  bool has_more_hints = false;
  std::vector<Goal> goals;
  bool is_marking = false;
  /// Why it could not be marked.
  std::string problem;
};

struct ExerciseWishes {
  bool wants_hint = false;
  bool starts_over = false;
  std::optional<std::size_t> shown_goal;
};

}  // namespace wg::viz
