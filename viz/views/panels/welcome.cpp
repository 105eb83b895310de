#include "viz/views/panels/welcome.h"

#include <string_view>

#include "viz/widgets/controls.h"

namespace wg::viz {

void Welcome::draw(Canvas& canvas, Rect& column) {
  constexpr std::string_view kAdvice =
      "Step walks through the kernel, line by line. The wheel zooms, down to one thread. Details opens a drawer of "
      "costs and advice.";
  const float text_height = canvas.paragraph_height(kAdvice, font::kSmall, column.w - 2 * size::kPad);
  const Rect card = column.cut_bottom(size::kHeading + text_height + size::kControl + 3 * size::kGap + size::kTight);
  column.cut_bottom(size::kGap);
  Rect inside = panel(canvas, card);
  canvas.outline(card, canvas.theme().accent, size::kPanelRadius, size::kHair);
  heading(canvas, inside, "New here? Begin with lesson 1.");
  canvas.paragraph(inside, kAdvice, font::kSmall, canvas.theme().text);
  inside.cut_top(size::kGap);
  Rect row = inside.cut_top(size::kControl);
  if (button_at_left(canvas, row, "Start lesson 1", Look::Primary)) answer_ = Answer::FirstLesson;
  if (button_at_left(canvas, row, "Not now", Look::Quiet, "The lessons are under More")) answer_ = Answer::Close;
  was_shown_ = true;
}

}  // namespace wg::viz
