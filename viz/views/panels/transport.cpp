#include "viz/views/panels/transport.h"

#include <fmt/format.h>

#include <algorithm>
#include <string>

#include "viz/widgets/controls.h"

namespace wg::viz {
namespace {

constexpr float kPlayWidth = 100;
constexpr float kSpeedWidth = 80;
constexpr float kClockWidth = 330;
constexpr float kMinSliderWidth = 160;
constexpr float kStepButtonWidth = 36;

float stepper_width(const Canvas& canvas, const Stepper& stepper) {
  return canvas.text_width(stepper.unit, font::kBody) + 2 * kStepButtonWidth;
}

void draw_stepper(const Frame& frame, Rect all, const Stepper& stepper) {
  const auto& [unit, keys, back, forward] = stepper;
  Canvas& canvas = frame.canvas;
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
  if (button_at_left(canvas, row, "Step", look, navigator.step_controls().tip)) frame.ask(action::Step{});
  row.cut_left(size::kGap);
  if (!playable) return;

  // The words change as it plays, and the slider must not: so their room is a share of the row.
  const std::string clock = navigator.clock_text();
  const float usual = std::max(kClockWidth, row.w / 2);
  const Rect words =
      row.cut_right(std::min(std::max(usual, canvas.text_width(clock, font::kSmall)), row.w - kMinSliderWidth));
  row.cut_right(size::kPad);
  canvas.text(words, clock, font::kSmall, frame.theme.text);
  if (const auto dragged = slider(canvas, row, fraction(navigator.time(), navigator.duration()))) {
    frame.ask(action::Seek{*dragged * navigator.duration()});
  }
}

void draw_pace_controls(const Frame& frame, Rect& column) {
  Canvas& canvas = frame.canvas;
  Rect row;
  const auto take = [&](float width) {
    if (row.w < width) {
      row = column.cut_top(size::kControl);
      column.cut_top(size::kGap);
    }
    const Rect taken = row.cut_left(width);
    row.cut_left(size::kGap);
    return taken;
  };
  for (const Stepper& stepper : frame.navigator.step_controls().steppers)
    draw_stepper(frame, take(stepper_width(canvas, stepper)), stepper);
  Rect all = take(2 * size::kControl + kSpeedWidth);
  if (button(canvas, all.cut_left(size::kControl), "−", Look::Normal, "Slower (-)")) frame.ask(action::ChangeSpeed{-1});
  if (button(canvas, all.cut_right(size::kControl), "+", Look::Normal, "Faster (+)")) frame.ask(action::ChangeSpeed{1});
  const double speed = frame.navigator.speed();
  canvas.text(all, speed < 1 ? fmt::format("1/{}×", 1 / speed) : fmt::format("{}×", speed), font::kBody,
              frame.theme.text, Align::Center);
}

}  // namespace wg::viz
