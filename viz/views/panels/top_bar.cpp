#include "viz/views/panels/top_bar.h"

#include <fmt/format.h>

#include "core/explain/kernel_name.h"
#include "core/explain/wording.h"
#include "viz/widgets/controls.h"

namespace wg::viz {
namespace {

constexpr float kMaxNameWidth = 300;
constexpr float kMaxBadgeWidth = 460;

std::string breadcrumbs(const Frame& frame) {
  const LaunchBegin& begin = frame.launch().begin;
  const Selection& at = frame.selection();
  std::string text = fmt::format("Launch {}: {}", at.launch, short_kernel_name(frame.navigator.kernel().name));
  if (frame.navigator.inside_block() && frame.navigator.has_shape()) {
    return text +
           fmt::format("  ›  Block {}  ›  Warp {}  ›  Lane {}", position_text(begin.grid, at.block), at.warp, at.lane);
  }
  if (begin.grid.volume() == 0 || frame.navigator.view() >= View::Sizing) return text;
  return text + fmt::format("  ›  {} {} of {} {}", shape_text(begin.grid),
                            begin.grid.volume() == 1 ? "block" : "blocks", shape_text(begin.block),
                            begin.block.volume() == 1 ? "thread" : "threads");
}

}  // namespace

void draw_badge(Canvas& canvas, Rect& row, const Recording& recording, bool live) {
  if (!recording.device()) return;
  const Theme& theme = canvas.theme();
  const bool simulated = recording.device()->simulated;
  const char* state =
      live ? (simulated ? "Simulated" : "Live on") : (simulated ? "Recording · simulated" : "Recording ·");
  std::string_view name = recording.device()->name;
  // The rest of a name such as "NVIDIA H100 80GB HBM3" is its memory.
  if (const std::size_t memory = name.find("GB"); memory != std::string_view::npos)
    name = name.substr(0, name.rfind(' ', memory));
  const std::string label = fmt::format("{} {}", state, name);
  const Color color = simulated ? theme.warning : live ? theme.good : theme.accent;
  const float width = std::min(kMaxBadgeWidth, canvas.text_width(label, font::kSmall));
  Rect badge = row.cut_left(width + size::kHeading + size::kPad).inset(0, size::kLine);
  if (canvas.pointer(badge).hovered) {
    canvas.set_tooltip(recording.device()->name +
                       (simulated ? ", simulated on the CPU. " + recording.info().engine_reason : ""));
  }
  canvas.fill(badge, theme.dim(color), badge.h / 2);
  const Rect dot = badge.cut_left(size::kHeading).centered(size::kGap + size::kLine, size::kGap + size::kLine);
  canvas.outline(dot, color, dot.h / 2, live ? dot.h : size::kHair);
  canvas.text(badge.cut_left(width), label, font::kSmall, color);
}

Dialog draw_top_bar(const Frame& frame, Rect area, bool has_lesson) {
  Canvas& canvas = frame.canvas;
  canvas.fill(area, frame.theme.panel);
  Rect row = area.centered(area.w - 2 * (size::kGap + size::kPad), size::kControl);

  Dialog asked = Dialog::None;
  if (button_at_right(canvas, row, "?", Look::Quiet, "List the keys (F1)")) asked = Dialog::Keys;
  row.cut_right(-size::kGap);
  if (button_at_right(canvas, row, "Open…", Look::Quiet, "Open a program or a recording (O)")) asked = Dialog::Open;
  row.cut_right(-size::kGap);
  if (button_at_right(canvas, row, has_lesson ? "‹ Lesson" : "Lessons", has_lesson ? Look::Primary : Look::Quiet,
                      has_lesson ? "Back to the lesson (L)" : "Lessons, examples and recent files (L)"))
    asked = Dialog::Lessons;
  // The calculator is a page of the Sizing view.
  const auto views = std::span(kViewNames).first(static_cast<std::size_t>(View::Calculator));
  const auto shown =
      static_cast<std::size_t>(is_sizing(frame.navigator.view()) ? View::Sizing : frame.navigator.view());
  const std::size_t chosen =
      choices(canvas, row.cut_right(choices_width(canvas, views, font::kBody)), views, shown, font::kBody);
  if (chosen != shown) frame.ask(action::Show{static_cast<View>(chosen)});
  row.cut_right(size::kPad);

  const std::string& program = frame.navigator.recording().info().program;
  const Rect name{row.x, row.y, kMaxNameWidth, row.h};
  row.cut_left(canvas.text(name, program.empty() ? "Warpglass" : program, font::kTitle, frame.theme.text) + size::kPad);
  draw_badge(canvas, row, frame.navigator.recording(), frame.navigator.live());
  row.cut_left(size::kTextRow);
  if (frame.navigator.launch() == nullptr) return asked;
  const std::string all = breadcrumbs(frame);
  // Where there is little room, the launch is worth more than the place in it.
  for (std::string_view crumbs = all; !crumbs.empty();) {
    if (canvas.text_width(crumbs, font::kTiny) <= row.w) {
      fitted_text(canvas, row, crumbs, font::kBody, frame.theme.text);
      break;
    }
    const std::size_t last = crumbs.rfind("  ›");
    crumbs = crumbs.substr(0, last != std::string_view::npos     ? last
                              : crumbs.find(':') < crumbs.size() ? crumbs.find(':')
                                                                 : 0);
  }
  return asked;
}

}  // namespace wg::viz
