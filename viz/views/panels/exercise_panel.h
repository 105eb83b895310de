// An exercise's task, goals and hints, under the editor.
#pragma once

#include <utility>

#include "viz/model/panels/exercise_state.h"
#include "viz/views/frame.h"
#include "viz/widgets/controls.h"

namespace wg::viz {

class ExercisePanel {
 public:
  /// The state must outlive the panel.
  explicit ExercisePanel(const ExerciseState& state) : state_(&state) {}

  /// Cuts it off the bottom of `column`. `is_current` is whether the run on screen is of the text as it is now.
  void draw(const Frame& frame, Rect& column, bool is_current);
  /// Those since the last call.
  [[nodiscard]] ExerciseWishes take_wishes() { return std::exchange(wishes_, {}); }

 private:
  void draw_title(const Frame& frame, Rect row, bool is_current);
  void draw_goals(const Frame& frame, Rect& column, bool is_settled);

  const ExerciseState* state_;
  ExerciseWishes wishes_;
  Scroll scroll_;
  /// Of all that it holds, in the last frame.
  float height_ = 0;
};

}  // namespace wg::viz
