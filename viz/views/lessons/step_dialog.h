// The dialog in which a lecturer writes a step for the moment on screen, and orders the steps so far.
#pragma once

#include <optional>

#include "viz/model/lessons/lesson_page.h"
#include "viz/widgets/controls.h"

namespace wg::viz {

class StepDialog {
 public:
  enum class Choice { None, Add, Changed, Play, Save };

  void show(Headline status = {});
  void hide() { is_visible_ = false; }
  [[nodiscard]] bool visible() const { return is_visible_; }
  void set_status(Headline status) { status_ = std::move(status); }

  /// Retitles, reorders and removes in `lesson` itself. Without a `navigator` at a launch, no step can be added.
  [[nodiscard]] Choice draw(Canvas& canvas, Lesson& lesson, const Navigator* navigator);
  /// The words that were typed, without a place.
  [[nodiscard]] const LessonStep& step() const { return step_; }
  void clear() { step_ = {}; }

 private:
  /// Returns whether the step could be added.
  [[nodiscard]] bool draw_preview(Canvas& canvas, Rect area, const Navigator* navigator) const;
  /// Returns whether they were changed.
  [[nodiscard]] bool draw_steps(Canvas& canvas, Rect area, std::vector<LessonStep>& steps);

  bool is_visible_ = false;
  bool wants_focus_ = false;
  LessonStep step_;
  Headline status_;
  Scroll scroll_;
};

}  // namespace wg::viz
