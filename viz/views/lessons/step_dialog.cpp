#include "viz/views/lessons/step_dialog.h"

#include <fmt/format.h>
#include <imgui.h>

#include <utility>

#include "viz/views/lessons/lesson_caption.h"
#include "viz/widgets/question.h"
#include "viz/widgets/text_fields.h"

namespace wg::viz {
namespace {

constexpr float kWidth = 1400;
constexpr float kHeight = 860;
constexpr float kLabelWidth = 130;
constexpr float kPreviewHeight = 130;
constexpr float kPreviewSize = 30;
constexpr const char* kHint =
    "Braces take a value from the run: {blocks}, {time}, {global_load.each}, {shared.cost}, {event.cost}, "
    "{1.time / 2.time}. Backticks mark `code`. A question hides the text and the picture until a key is pressed.";

/// Returns whether Enter was pressed in it.
bool labelled_field(Canvas& canvas, Rect& area, const char* label, std::string& text) {
  Rect row = area.cut_top(size::kControl);
  area.cut_top(size::kGap);
  canvas.text(row.cut_left(kLabelWidth), label, font::kBody, canvas.theme().muted);
  return text_field(canvas, fmt::format("##{}", label).c_str(), row, text);
}

}  // namespace

void StepDialog::show(Headline status) {
  is_visible_ = wants_focus_ = true;
  status_ = std::move(status);
}

bool StepDialog::draw_preview(Canvas& canvas, Rect area, const Navigator* navigator) const {
  const Canvas::Clip clip(canvas, area);
  if (navigator == nullptr || step_.text.empty()) {
    canvas.paragraph(area, navigator == nullptr ? "A step needs a launch on screen." : kHint, font::kBody,
                     canvas.theme().muted);
    return false;
  }
  try {
    const RichText question = fill_in(*navigator, step_.question);
    const RichText text = fill_in(*navigator, step_.text);
    draw_rich_text(canvas, area, question, kPreviewSize, canvas.theme().muted);
    draw_rich_text(canvas, area, text, kPreviewSize, canvas.theme().text);
    return true;
  } catch (const LessonError& error) {
    canvas.paragraph(area, fmt::format("Not yet: {}.", error.what()), font::kBody, canvas.theme().warning);
    canvas.paragraph(area, kHint, font::kBody, canvas.theme().muted);
    return false;
  }
}

bool StepDialog::draw_steps(Canvas& canvas, Rect area, std::vector<LessonStep>& steps) {
  std::optional<std::size_t> removed;
  std::optional<std::size_t> raised;
  scroll_.rows(canvas, area, steps.size(), size::kControl + size::kTight, [&](std::size_t index, Rect row) {
    row.cut_bottom(size::kTight);
    // The next step moves up under the mouse.
    if (button_at_right(canvas, row, "Remove", Look::Quiet) && !is_repeated_click()) removed = index;
    if (button_at_right(canvas, row, "Earlier", index > 0 ? Look::Quiet : Look::Disabled)) raised = index;
    const LessonStep& step = steps[index];
    canvas.text(row.cut_left(2 * kLabelWidth + size::kPad),
                fmt::format("{}. Launch {}, {}", index + 1, step.place.launch, step.place.view), font::kSmall,
                canvas.theme().muted);
    canvas.text(row, step.question.empty() ? step.text : step.question, font::kBody, canvas.theme().text);
  });
  if (raised) std::swap(steps[*raised], steps[*raised - 1]);
  if (removed) steps.erase(steps.begin() + static_cast<std::ptrdiff_t>(*removed));
  return raised || removed;
}

StepDialog::Choice StepDialog::draw(Canvas& canvas, Lesson& lesson, const Navigator* navigator) {
  if (navigator != nullptr && navigator->launch() == nullptr) navigator = nullptr;
  Rect area = begin_dialog(canvas, kWidth, kHeight);
  heading(canvas, area, "Your lesson", "a step keeps the view, the selection and the cursor that are on screen");
  area.cut_top(size::kGap);
  const std::string title = lesson.title;
  labelled_field(canvas, area, "Title", lesson.title);
  labelled_field(canvas, area, "Question", step_.question);
  if (std::exchange(wants_focus_, false)) ImGui::SetKeyboardFocusHere();
  const bool entered = labelled_field(canvas, area, "Text", step_.text);
  const bool can_add = draw_preview(canvas, area.cut_top(kPreviewHeight), navigator);

  Rect buttons = area.cut_bottom(size::kControl);
  area.cut_bottom(size::kGap);
  heading(canvas, area, "Steps so far", lesson.steps.empty() ? "none" : "");
  Choice choice = draw_steps(canvas, area, lesson.steps) || title != lesson.title ? Choice::Changed : Choice::None;
  const Look with_steps = lesson.steps.empty() ? Look::Disabled : Look::Normal;
  if (button_at_right(canvas, buttons, "Add step", can_add ? Look::Primary : Look::Disabled, "Enter") ||
      (entered && can_add))
    choice = Choice::Add;
  if (button_at_right(canvas, buttons, "Save as one file", with_steps,
                      "Into the current folder, with your sources, arguments, output and traced values"))
    choice = Choice::Save;
  if (button_at_right(canvas, buttons, "Play lesson", with_steps)) choice = Choice::Play;
  if (button_at_right(canvas, buttons, "Close") || ImGui::IsKeyPressed(ImGuiKey_Escape)) hide();
  canvas.text(buttons, status_.text, font::kSmall, canvas.theme().of(status_.tone));
  return choice;
}

}  // namespace wg::viz
