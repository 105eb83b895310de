#include "viz/widgets/question.h"

#include <utility>

#include "viz/widgets/controls.h"
#include "viz/widgets/keyboard.h"

namespace wg::viz {
namespace {

constexpr float kQuestionWidth = 760;
constexpr float kQuestionHeight = 270;
/// Longer than a slow double click, and shorter than anyone needs to read a question.
constexpr double kDeafSeconds = 0.6;

}  // namespace

bool is_repeated_click() { return ImGui::GetMouseClickedCount(ImGuiMouseButton_Left) > 1; }

Answer QuestionDialog::draw(Canvas& canvas, const Question& question) {
  const int frame = ImGui::GetFrameCount();
  if (std::exchange(next_frame_, frame + 1) != frame) shown_at_ = ImGui::GetTime();
  Rect area = begin_dialog(canvas, kQuestionWidth, kQuestionHeight);
  heading(canvas, area, question.title);
  Rect buttons = area.cut_bottom(size::kControl);
  canvas.paragraph(area, question.text, font::kBody, canvas.theme().text);

  Answer answer = Answer::None;
  if (button_at_right(canvas, buttons, question.yes, Look::Primary)) answer = Answer::Yes;
  if (question.yes_key != ImGuiKey_None && pressed_once(question.yes_key)) answer = Answer::Yes;
  if (question.no != nullptr && button_at_right(canvas, buttons, question.no)) answer = Answer::No;
  if (button_at_right(canvas, buttons, question.back)) answer = Answer::Back;
  if (ImGui::GetTime() - shown_at_ < kDeafSeconds || is_repeated_click()) answer = Answer::None;
  if (pressed_once(ImGuiKey_Escape)) answer = Answer::Back;
  // Another question may follow at once.
  if (answer != Answer::None) next_frame_ = -1;
  return answer;
}

}  // namespace wg::viz
