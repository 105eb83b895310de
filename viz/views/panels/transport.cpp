#include "viz/views/panels/transport.h"

#include <fmt/format.h>

#include "viz/widgets/controls.h"

namespace wg::viz {
namespace {

constexpr float kPlayWidth = 90;
constexpr float kSpeedWidth = 64;
constexpr float kClockWidth = 255;
constexpr float kStepButtonWidth = 36;

/// Cuts it off the left of `row`.
void draw_stepper(const Frame& frame, Rect& row, const Stepper& stepper) {
  const auto& [unit, keys, back, forward] = stepper;
  Canvas& canvas = frame.canvas;
  Rect all = row.cut_left(canvas.text_width(unit, font::kBody) + 2 * kStepButtonWidth);
  row.cut_left(size::kGap);
  canvas.fill(all, frame.theme.raised, size::kRadius);
  if (button(canvas, all.cut_left(kStepButtonWidth), "‹", Look::Normal, fmt::format("Previous {} ({})", unit, keys)))
    frame.ask(back);
  if (button(canvas, all.cut_right(kStepButtonWidth), "›", Look::Normal, fmt::format("Next {} ({})", unit, keys)))
    frame.ask(forward);
  canvas.text(all, unit, font::kBody, frame.theme.text, Align::Center);
  if (canvas.pointer(all).clicked) frame.ask(forward);
}

}  // namespace

void draw_transport(const Frame& frame, Rect row) {
  Canvas& canvas = frame.canvas;
  const Navigator& navigator = frame.navigator;
  const bool playable = navigator.duration() > 0;
  const Look look = playable ? Look::Normal : Look::Disabled;
  if (button_at_left(canvas, row, "Back", look, "One step back (Left)")) frame.ask(action::StepBack{});
  if (button(canvas, row.cut_left(kPlayWidth), navigator.playing() ? "Pause" : "Play", playable ? Look::Primary : look,
             "Play or pause (Space)")) {
    frame.ask(action::TogglePlay{});
  }
  row.cut_left(size::kGap);
  const StepControls steps = navigator.step_controls();
  if (button_at_left(canvas, row, "Step", look, steps.tip)) frame.ask(action::Step{});
  row.cut_left(size::kGap);
  for (const Stepper& stepper : steps.steppers) draw_stepper(frame, row, stepper);
  row.cut_left(size::kGap);
  if (button(canvas, row.cut_left(size::kControl), "−", Look::Normal, "Slower (-)")) frame.ask(action::ChangeSpeed{-1});
  const double speed = navigator.speed();
  canvas.text(row.cut_left(kSpeedWidth), speed < 1 ? fmt::format("1/{}×", 1 / speed) : fmt::format("{}×", speed),
              font::kBody, frame.theme.text, Align::Center);
  if (button(canvas, row.cut_left(size::kControl), "+", Look::Normal, "Faster (+)")) frame.ask(action::ChangeSpeed{1});
  row.cut_left(size::kPad);
  if (!playable) return;

  canvas.text(row.cut_right(kClockWidth), navigator.clock_text(), font::kSmall, frame.theme.text, Align::Right);
  if (const auto dragged = slider(canvas, row, fraction(navigator.time(), navigator.duration()))) {
    frame.ask(action::Seek{*dragged * navigator.duration()});
  }
}

}  // namespace wg::viz
