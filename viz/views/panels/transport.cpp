#include "viz/views/panels/transport.h"

#include <fmt/format.h>

#include "viz/widgets/controls.h"

namespace wg::viz {
namespace {

constexpr float kPlayWidth = 90;
constexpr float kSpeedWidth = 64;
constexpr float kClockWidth = 255;
constexpr float kArrowWidth = 36;

/// Cuts "‹ Line ›" off the left of `row`. `keys` are those that do the same.
void draw_stepper(const Frame& frame, Rect& row, std::string_view unit, std::string_view keys, const Action& back,
                  const Action& forward) {
  Canvas& canvas = frame.canvas;
  Rect all = row.cut_left(canvas.text_width(unit, font::kBody) + 2 * kArrowWidth);
  row.cut_left(size::kGap);
  canvas.fill(all, frame.theme.raised, size::kRadius);
  if (button(canvas, all.cut_left(kArrowWidth), "‹", Look::Normal, fmt::format("Previous {} ({})", unit, keys)))
    frame.ask(back);
  if (button(canvas, all.cut_right(kArrowWidth), "›", Look::Normal, fmt::format("Next {} ({})", unit, keys)))
    frame.ask(forward);
  canvas.text(all, unit, font::kBody, frame.theme.text, Align::Center);
  if (canvas.pointer(all).clicked) frame.ask(forward);
}

std::string clock_text(const Frame& frame) {
  const Navigator& navigator = frame.navigator;
  if (!navigator.inside_block()) {
    // A simulated schedule's length would be taken for the kernel's time, of which it says nothing.
    if (frame.device().simulated)
      return fmt::format("{:.0f}% played", 100 * fraction(navigator.time(), navigator.duration()));
    return fmt::format("{} of {}", frame.time_text(navigator.time()), frame.time_text(navigator.duration()));
  }
  const EventOrder& order = navigator.block()->order();
  const bool all = navigator.interleaves();
  return fmt::format("event {} of {}", grouped(all ? navigator.events_begun() : navigator.event()->id.index + 1),
                     grouped(all ? order.interleaved().size() : order.spans(frame.selection().warp).size()));
}

}  // namespace

void draw_transport(const Frame& frame, Rect row) {
  Canvas& canvas = frame.canvas;
  const Navigator& navigator = frame.navigator;
  const bool inside = navigator.inside_block();
  const bool playable = navigator.duration() > 0;
  const Look look = playable ? Look::Normal : Look::Disabled;
  if (button_at_left(canvas, row, "Back", look, "One step back (Left)")) frame.ask(action::StepBack{});
  if (button(canvas, row.cut_left(kPlayWidth), navigator.playing() ? "Pause" : "Play", playable ? Look::Primary : look,
             "Play or pause (Space)")) {
    frame.ask(action::TogglePlay{});
  }
  row.cut_left(size::kGap);
  if (button_at_left(canvas, row, "Step", look,
                     inside ? "To the next request or other event (Right)"
                            : "To where a block next starts or ends on this SM (Right)")) {
    frame.ask(action::Step{});
  }
  row.cut_left(size::kGap);
  if (inside) {
    draw_stepper(frame, row, "line", "Shift+Left, Shift+Right", action::StepBack{Stride::Line},
                 action::Step{Stride::Line});
    draw_stepper(frame, row, "barrier", "Ctrl+Left, Ctrl+Right", action::StepBack{Stride::Barrier},
                 action::Step{Stride::Barrier});
  } else {
    draw_stepper(frame, row, "wave", "Page Up, Page Down", action::StepBack{Stride::Wave}, action::Step{Stride::Wave});
    draw_stepper(frame, row, "launch", "P, N", action::SelectLaunch{frame.selection().launch - 1},
                 action::NextLaunch{});
  }
  row.cut_left(size::kGap);
  if (button(canvas, row.cut_left(size::kControl), "−", Look::Normal, "Slower (-)")) frame.ask(action::ChangeSpeed{-1});
  const double speed = navigator.speed();
  canvas.text(row.cut_left(kSpeedWidth), speed < 1 ? fmt::format("1/{}×", 1 / speed) : fmt::format("{}×", speed),
              font::kBody, frame.theme.text, Align::Center);
  if (button(canvas, row.cut_left(size::kControl), "+", Look::Normal, "Faster (+)")) frame.ask(action::ChangeSpeed{1});
  row.cut_left(size::kPad);
  if (!playable) return;

  canvas.text(row.cut_right(kClockWidth), clock_text(frame), font::kSmall, frame.theme.text, Align::Right);
  if (const auto dragged = slider(canvas, row, fraction(navigator.time(), navigator.duration()))) {
    frame.ask(action::Seek{*dragged * navigator.duration()});
  }
}

}  // namespace wg::viz
