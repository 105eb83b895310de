// A question over the whole window, which the click or key that raised it cannot also answer.
#pragma once

#include <imgui.h>

#include <string>

#include "viz/render/canvas.h"

namespace wg::viz {

/// Whether this frame's click is the second or a later one of a quick series.
[[nodiscard]] bool is_repeated_click();

struct Question {
  std::string title;
  std::string text;
  const char* yes = nullptr;
  /// Null if there is no such button.
  const char* no = nullptr;
  /// Also Escape.
  const char* back = nullptr;
  /// Never one that raises the question.
  ImGuiKey yes_key = ImGuiKey_None;
};

enum class Answer { None, Yes, No, Back };

class QuestionDialog {
 public:
  /// Call it in every frame until there is an answer.
  [[nodiscard]] Answer draw(Canvas& canvas, const Question& question);

 private:
  int next_frame_ = -1;
  double shown_at_ = 0;
};

}  // namespace wg::viz
