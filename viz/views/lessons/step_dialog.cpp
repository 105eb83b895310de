#include "viz/views/lessons/step_dialog.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <imgui.h>

#include <ranges>
#include <utility>

#include "viz/views/lessons/lesson_caption.h"
#include "viz/widgets/question.h"
#include "viz/widgets/text_fields.h"

namespace wg::viz {
namespace {

constexpr float kWidth = 1400;
constexpr float kHeight = 1020;
constexpr float kTextHeight = 130;
constexpr float kLabelWidth = 130;
constexpr float kPreviewHeight = 130;
constexpr float kPreviewSize = 30;
constexpr const char* kHint =
    "Braces take a value from the run: {blocks}, {time}, {global_load.each}, {shared.cost}, {event.cost}, "
    "{1.time / 2.time}. Backticks mark `code`. A question hides the text and the picture until it is answered. Choices "
    "have | between them. Ctrl+Enter starts a new line.";

/// Writes a label at the left of `row`, and returns the room for its field.
Rect labelled(Canvas& canvas, Rect row, const char* label) {
  canvas.text(row.cut_left(kLabelWidth).cut_top(size::kControl), label, font::kBody, canvas.theme().muted);
  return row;
}

}  // namespace

void StepDialog::show(Headline status) {
  is_visible_ = wants_focus_ = true;
  status_ = std::move(status);
}

LessonStep StepDialog::step() const {
  LessonStep step = step_;
  const auto trimmed = [](std::string text) {
    return text.erase(0, text.find_first_not_of(' ')).erase(text.find_last_not_of(' ') + 1);
  };
  step.answer = trimmed(step.answer);
  // The field could not tell the choices of a step apart if one of them has a | itself, so those stay unless retyped.
  if (choices_ == fmt::to_string(fmt::join(step.choices, " | "))) return step;
  step.choices.clear();
  for (const auto part : std::views::split(choices_, '|')) {
    if (std::string choice = trimmed({part.begin(), part.end()}); !choice.empty()) step.choices.push_back(choice);
  }
  return step;
}

void StepDialog::set_words(LessonStep step) {
  choices_ = fmt::to_string(fmt::join(step.choices, " | "));
  step_ = std::move(step);
  wants_focus_ = true;
}

void StepDialog::clear() {
  edited_.reset();
  set_words(std::exchange(set_aside_, {}));
}

void StepDialog::begin_editing(const LessonStep& step, std::size_t index) {
  set_aside_ = this->step();
  edited_ = index;
  set_words(step);
}

bool StepDialog::draw_fields(Canvas& canvas, Rect& area, Lesson& lesson) {
  const auto next_row = [&](float height) {
    area.cut_top(size::kGap);
    return area.cut_top(height);
  };
  std::ignore = text_field(canvas, "##title", labelled(canvas, next_row(size::kControl), "Title"), lesson.title);
  std::ignore =
      text_field(canvas, "##question", labelled(canvas, next_row(size::kControl), "Question"), step_.question);
  Rect row = next_row(size::kControl);
  std::ignore = text_field(canvas, "##answer", labelled(canvas, row.cut_left(row.w / 3), "Answer"), step_.answer);
  row.cut_left(size::kPad);
  std::ignore = text_field(canvas, "##choices", labelled(canvas, row, "Choices"), choices_);
  if (std::exchange(wants_focus_, false)) ImGui::SetKeyboardFocusHere();
  const bool is_entered = text_area(canvas, "##text", labelled(canvas, next_row(kTextHeight), "Text"), step_.text);
  area.cut_top(size::kGap);
  return is_entered;
}

bool StepDialog::draw_preview(Canvas& canvas, Rect area, const Navigator* navigator) const {
  const Canvas::Clip clip(canvas, area);
  if (navigator == nullptr || step_.text.empty()) {
    canvas.paragraph(area, navigator == nullptr ? "A step needs a launch on screen." : kHint, font::kBody,
                     canvas.theme().muted);
    return false;
  }
  try {
    const LessonPage page = words_of_step(*navigator, step());
    draw_rich_text(canvas, area, page.question, kPreviewSize, canvas.theme().muted);
    draw_rich_text(canvas, area, page.text, kPreviewSize, canvas.theme().text);
    return true;
  } catch (const LessonError& error) {
    canvas.paragraph(area, fmt::format("Not yet: {}.", error.what()), font::kBody, canvas.theme().warning);
    canvas.paragraph(area, kHint, font::kBody, canvas.theme().muted);
    return false;
  }
}

StepDialog::Choice StepDialog::draw_steps(Canvas& canvas, Rect area, std::vector<LessonStep>& steps) {
  std::optional<std::size_t> removed;
  std::optional<std::size_t> raised;
  std::optional<std::size_t> opened;
  const Look look = edited_ ? Look::Disabled : Look::Quiet;
  scroll_.rows(canvas, area, steps.size(), size::kControl + size::kTight, [&](std::size_t index, Rect row) {
    row.cut_bottom(size::kTight);
    if (edited_ == index) canvas.fill(row, canvas.theme().highlight, size::kRadius);
    // The next step moves up under the mouse.
    if (button_at_right(canvas, row, "Remove", look) && !is_repeated_click()) removed = index;
    if (button_at_right(canvas, row, "Earlier", index > 0 ? look : Look::Disabled)) raised = index;
    if (button_at_right(canvas, row, "Edit", look)) opened = index;
    const LessonStep& step = steps[index];
    canvas.text(row.cut_left(2 * kLabelWidth + size::kPad),
                fmt::format("{}. Launch {}, {}", index + 1, step.place.launch, step.place.view), font::kSmall,
                canvas.theme().muted);
    canvas.text(row, step.question.empty() ? step.text : step.question, font::kBody, canvas.theme().text);
  });
  if (raised) std::swap(steps[*raised], steps[*raised - 1]);
  if (removed) steps.erase(steps.begin() + static_cast<std::ptrdiff_t>(*removed));
  if (opened) begin_editing(steps[*opened], *opened);
  return opened ? Choice::Open : raised || removed ? Choice::Changed : Choice::None;
}

StepDialog::Choice StepDialog::draw(Canvas& canvas, Lesson& lesson, const Navigator* navigator, Offers offers) {
  Rect area = begin_dialog(canvas, kWidth, kHeight);
  heading(canvas, area, "Your lesson", "a step keeps the view, the selection and the cursor that are on screen");
  const std::string title = lesson.title;
  const bool entered = draw_fields(canvas, area, lesson);
  const bool can_add = draw_preview(canvas, area.cut_top(kPreviewHeight), navigator);

  Rect buttons = area.cut_bottom(size::kControl);
  area.cut_bottom(size::kGap);
  heading(canvas, area, "Steps so far", lesson.steps.empty() ? "none" : "");
  const bool was_editing = edited_.has_value();
  Choice choice = draw_steps(canvas, area, lesson.steps);
  if (choice == Choice::None && title != lesson.title) choice = Choice::Changed;
  if (was_editing) {
    if (button_at_right(canvas, buttons, "Keep changes", can_add ? Look::Primary : Look::Disabled, "Enter") ||
        (entered && can_add))
      choice = Choice::Keep;
    if (button_at_right(canvas, buttons, "Move to this moment", offers.has_moment ? Look::Normal : Look::Disabled,
                        "Keep the changes, and take the view, the selection and the cursor that are on screen"))
      choice = Choice::Move;
    if (button_at_right(canvas, buttons, "Cancel") || ImGui::IsKeyPressed(ImGuiKey_Escape)) clear();
    return choice;
  }
  const Look with_steps = lesson.steps.empty() ? Look::Disabled : Look::Normal;
  if (button_at_right(canvas, buttons, "Add step", can_add ? Look::Primary : Look::Disabled, "Enter") ||
      (entered && can_add))
    choice = Choice::Add;
  if (button_at_right(canvas, buttons, "Save as one file", with_steps,
                      "Into the current folder, with your sources, arguments, output and traced values"))
    choice = Choice::Save;
  if (button_at_right(canvas, buttons, "Play lesson", with_steps)) choice = Choice::Play;
  if (offers.has_open_lesson && lesson.steps.empty() &&
      button_at_right(canvas, buttons, "Edit the open lesson", Look::Normal, "Start from a copy of its steps"))
    choice = Choice::Adopt;
  if (button_at_right(canvas, buttons, "Close") || ImGui::IsKeyPressed(ImGuiKey_Escape)) hide();
  canvas.text(buttons, status_.text, font::kSmall, canvas.theme().of(status_.tone));
  return choice;
}

}  // namespace wg::viz
