// The card that says where to begin, on the first start.
#pragma once

#include "viz/render/canvas.h"

namespace wg::viz {

class Welcome {
 public:
  enum class Answer { None, Close, FirstLesson };

  /// Cuts it off the bottom of `column`.
  void draw(Canvas& canvas, Rect& column);
  [[nodiscard]] bool was_shown() const { return was_shown_; }
  [[nodiscard]] Answer answer() const { return answer_; }

 private:
  bool was_shown_ = false;
  Answer answer_ = Answer::None;
};

}  // namespace wg::viz
