// Takes the answer to a lesson's question: one of its choices, or a typed one.
#pragma once

#include <optional>
#include <string>

#include "viz/model/lessons/lesson_page.h"
#include "viz/render/canvas.h"

namespace wg::viz {

class AnswerForm {
 public:
  /// 0 for a question that takes none. `size` is that of the question's letters.
  [[nodiscard]] static float height(const Canvas& canvas, const LessonPage& page, float size, float width);
  /// At the top of `area`. Returns the verdict, in the frame in which an answer is given.
  [[nodiscard]] std::optional<Headline> draw(Canvas& canvas, Rect area, const LessonPage& page, float size,
                                             bool interactive);

 private:
  std::string typed_;
};

}  // namespace wg::viz
