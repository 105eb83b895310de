#include "viz/views/panels/exercise_panel.h"

#include <fmt/format.h>

#include <ranges>

#include "viz/views/lessons/lesson_caption.h"
#include "viz/widgets/question.h"

namespace wg::viz {
namespace {

constexpr float kMostColumnShare = 0.56F;

/// Backticks mark code.
RichText with_code(std::string_view text) {
  RichText phrases;
  for (const auto part : std::views::split(text, '`'))
    phrases.push_back(
        {{part.begin(), part.end()}, phrases.size() % 2 == 0 ? Phrase::Style::Plain : Phrase::Style::Code});
  return phrases;
}

/// A tick, a cross or a ring, so that colour is not the only cue.
void paint_goal_state(Canvas& canvas, Rect box, Goal::State state, Color color) {
  const auto at = [&](float x, float y) { return Point{box.x + x * box.w, box.y + y * box.h}; };
  if (state == Goal::State::Holds) {
    canvas.lines(std::array{at(0, 0.55F), at(0.35F, 0.9F), at(1, 0.1F)}, color, size::kLine);
  } else if (state == Goal::State::Fails) {
    canvas.line(at(0, 0), at(1, 1), color, size::kLine);
    canvas.line(at(0, 1), at(1, 0), color, size::kLine);
  } else {
    canvas.outline(box, color, box.w / 2, size::kHair);
  }
}

}  // namespace

void ExercisePanel::draw_title(const Frame& frame, Rect row, bool is_current) {
  Canvas& canvas = frame.canvas;
  const auto held = static_cast<std::size_t>(std::ranges::count(state_->goals, Goal::State::Holds, &Goal::state));
  const Headline status = state_->is_marking ? Headline{"Marking…"}
                          : !is_current      ? Headline{"Run to mark it"}
                          : held == state_->goals.size()
                              ? Headline{"Passed", Tone::Good}
                              : Headline{fmt::format("{} of {} goals", held, state_->goals.size()), Tone::Waste};
  if (button_at_right(canvas, row, "Start over", Look::Quiet,
                      "Put the starting file in the editor. Revert undoes that"))
    wishes_.starts_over = true;
  if (button_at_right(canvas, row, "Hint", state_->has_more_hints ? Look::Normal : Look::Disabled) &&
      !is_repeated_click()) {
    wishes_.wants_hint = true;
    scroll_.jump_to(0);
  }
  row.cut_right(canvas.text(row, status.text, font::kSmallBold, frame.theme.of(status.tone), Align::Right) +
                size::kGap);
  fitted_text(canvas, row, state_->title, font::kTitle, frame.theme.text);
}

void ExercisePanel::draw_goals(const Frame& frame, Rect& column, bool is_settled) {
  Canvas& canvas = frame.canvas;
  const Theme& theme = frame.theme;
  bool has_told_output = false;
  for (std::size_t index = 0; index < state_->goals.size(); ++index) {
    const Goal& goal = state_->goals[index];
    const bool fails = goal.state == Goal::State::Fails;
    const Color color = !is_settled || goal.state == Goal::State::Untried ? theme.faint
                        : fails                                           ? theme.error
                                                                          : theme.good;
    Rect row = column.cut_top(size::kHeading);
    paint_goal_state(canvas, row.cut_left(size::kHeading).centered(size::kPad, size::kPad), goal.state, color);
    if (is_settled && fails && button_at_right(canvas, row, "Show", Look::Quiet, "Run at that size, and go there"))
      wishes_.shown_goal = index;
    fitted_text(canvas, row, goal.text, font::kSmall, is_settled ? theme.text : theme.muted);
    // One size that is wrong says enough.
    if (!fails || (goal.kind == Goal::Kind::Output && std::exchange(has_told_output, true))) continue;
    Rect reason{row.x, column.y, column.right() - row.x, column.h};
    canvas.paragraph(reason, goal.why, font::kSmall, is_settled ? theme.error : theme.faint);
    column.cut_top(reason.y - column.y);
  }
}

void ExercisePanel::draw(const Frame& frame, Rect& column, bool is_current) {
  Canvas& canvas = frame.canvas;
  const float frame_height = size::kControl + 3 * size::kGap;
  Rect inside = panel(canvas, column.cut_bottom(std::min(height_ + frame_height, column.h * kMostColumnShare)));
  column.cut_bottom(size::kGap);
  draw_title(frame, inside.cut_top(size::kControl), is_current);
  scroll_.column(canvas, inside, [&](Rect& content) {
    const float top = content.y;
    draw_rich_text(canvas, content, with_code(state_->task), font::kSmall.size, frame.theme.text);
    for (std::size_t index = 0; index < state_->hints.size(); ++index) {
      draw_rich_text(canvas, content, with_code(fmt::format("Hint {}: {}", index + 1, state_->hints[index])),
                     font::kSmall.size, frame.theme.accent);
    }
    content.cut_top(size::kTight);
    canvas.paragraph(content, state_->problem, font::kSmall, frame.theme.error);
    draw_goals(frame, content, is_current && !state_->is_marking);
    height_ = content.y - top;
  });
}

}  // namespace wg::viz
