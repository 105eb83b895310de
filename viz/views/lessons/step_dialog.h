// The dialog in which a lecturer writes a step for the moment on screen, and edits and orders the steps so far.
#pragma once

#include <optional>

#include "viz/model/lessons/lesson_page.h"
#include "viz/widgets/controls.h"

namespace wg::viz {

class StepDialog {
 public:
  /// Open is the start of editing a step. Keep ends it, and Move ends it and takes the step to the moment on screen.
  /// Adopt starts from the steps of the lesson that is open.
  enum class Choice { None, Add, Open, Keep, Move, Adopt, Changed, Play, Save };

  struct Offers {
    bool has_moment = false;
    bool has_open_lesson = false;
  };

  void show(Headline status = {});
  void hide() { is_visible_ = false; }
  [[nodiscard]] bool visible() const { return is_visible_; }
  void set_status(Headline status) { status_ = std::move(status); }

  /// Retitles, reorders and removes in `lesson` itself. Values are taken from `navigator`, which is at the edited step
  /// or else on screen. Without one at a launch, no step can be added.
  [[nodiscard]] Choice draw(Canvas& canvas, Lesson& lesson, const Navigator* navigator, Offers offers);
  /// With the words that were typed. A new one has no place.
  [[nodiscard]] LessonStep step() const;
  /// The index of the step that is being edited.
  [[nodiscard]] std::optional<std::size_t> edited() const { return edited_; }
  /// Goes back to what was typed before a step was edited, or else to nothing.
  void clear();

 private:
  void begin_editing(const LessonStep& step, std::size_t index);
  void set_words(LessonStep step);
  /// Returns whether Enter was pressed.
  [[nodiscard]] bool draw_fields(Canvas& canvas, Rect& area, Lesson& lesson);
  /// Returns whether the step could be added.
  [[nodiscard]] bool draw_preview(Canvas& canvas, Rect area, const Navigator* navigator) const;
  [[nodiscard]] Choice draw_steps(Canvas& canvas, Rect area, std::vector<LessonStep>& steps);

  bool is_visible_ = false;
  bool wants_focus_ = false;
  LessonStep step_;
  /// With | between them.
  std::string choices_;
  std::optional<std::size_t> edited_;
  LessonStep set_aside_;
  Headline status_;
  Scroll scroll_;
};

}  // namespace wg::viz
