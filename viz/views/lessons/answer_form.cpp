#include "viz/views/lessons/answer_form.h"

#include <fmt/format.h>

#include "viz/views/lessons/lesson_caption.h"
#include "viz/widgets/keyboard.h"
#include "viz/widgets/text_fields.h"

namespace wg::viz {
namespace {

constexpr float kChoiceShare = 0.85F;

float choice_height(const Canvas& canvas, const RichText& choice, float size, float width) {
  return rich_text_height(canvas, choice, size * kChoiceShare, width - size::kControl - size::kGap) + size::kPad;
}

Headline verdict_on_answer(const std::string& given, const LessonPage& page, bool is_right) {
  const std::string answer = plain_text(page.answer);
  return is_right ? Headline{"Right: " + answer, Tone::Good}
                  : Headline{fmt::format("You said {}. The answer is {}", given, answer), Tone::Waste};
}

}  // namespace

float AnswerForm::height(const Canvas& canvas, const LessonPage& page, float size, float width) {
  float sum = page.answer.empty() || !page.choices.empty() ? 0 : size::kGap + size::kControl;
  for (const RichText& choice : page.choices) sum += size::kGap + choice_height(canvas, choice, size, width);
  return sum;
}

std::optional<Headline> AnswerForm::draw(Canvas& canvas, Rect area, const LessonPage& page, float size,
                                         bool interactive) {
  const Theme& theme = canvas.theme();
  std::optional<Headline> verdict;
  for (std::size_t index = 0; index < page.choices.size(); ++index) {
    const RichText& choice = page.choices[index];
    area.cut_top(size::kGap);
    Rect box = area.cut_top(choice_height(canvas, choice, size, area.w));
    const Pointer pointer = canvas.pointer(box);
    const std::string number = std::to_string(index + 1);
    canvas.fill(box, pointer.hovered ? theme.highlight : theme.raised, size::kRadius);
    const Rect key = box.cut_right(size::kControl).centered(size::kTextRow, size::kTextRow);
    canvas.outline(key, theme.faint, size::kCellRadius, size::kHair);
    canvas.text(key, number, font::kTiny, theme.muted, Align::Center);
    box.cut_left(size::kGap);
    box.cut_top(size::kPad / 2);
    draw_rich_text(canvas, box, choice, size * kChoiceShare, theme.text);
    if (pointer.clicked || (interactive && typed_any(number)))
      verdict = verdict_on_answer(plain_text(choice), page, plain_text(choice) == plain_text(page.answer));
  }
  if (page.answer.empty() || !page.choices.empty() || !interactive) return verdict;
  area.cut_top(size::kGap);
  Rect row = area.cut_top(size::kControl);
  const bool is_given = button_at_right(canvas, row, "Check", typed_.empty() ? Look::Disabled : Look::Primary, "Enter");
  const bool is_entered = text_field(canvas, "##answer", row, typed_);
  if (typed_.empty()) canvas.text(row.inset(size::kGap, 0), "Your answer", font::kBody, theme.faint);
  if ((is_given || is_entered) && !typed_.empty()) return verdict_on_answer(typed_, page, is_answer(typed_, page));
  return std::nullopt;
}

}  // namespace wg::viz
