#include "viz/views/panels/top_bar.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <string>
#include <vector>

#include "core/explain/kernel_name.h"
#include "core/explain/wording.h"
#include "viz/views/view_page.h"
#include "viz/widgets/controls.h"

namespace wg::viz {
namespace {

constexpr float kMaxNameWidth = 300;
constexpr float kMaxBadgeWidth = 460;

/// The pieces of the line that says what is selected, from the launch inwards.
std::vector<std::string> breadcrumbs(const Frame& frame, const ViewLayout& layout) {
  const LaunchBegin& begin = frame.launch().begin;
  const Selection& at = frame.selection();
  std::vector<std::string> crumbs{fmt::format("Launch {}", at.launch),
                                  fmt::format(": {}", short_kernel_name(frame.navigator.kernel().name))};
  if (frame.navigator.inside_block() && frame.navigator.has_shape()) {
    crumbs.push_back(fmt::format("  ›  Block {}", position_text(begin.grid, at.block)));
    crumbs.push_back(fmt::format("  ›  Warp {}", at.warp));
    crumbs.push_back(fmt::format("  ›  Lane {}", at.lane));
  } else if (begin.grid.volume() != 0 && layout.width != ViewWidth::Stage) {
    crumbs.push_back(fmt::format("  ›  {} {} of {} {}", shape_text(begin.grid),
                                 begin.grid.volume() == 1 ? "block" : "blocks", shape_text(begin.block),
                                 begin.block.volume() == 1 ? "thread" : "threads"));
  }
  return crumbs;
}

/// Cuts them off the right of `row`.
void draw_view_tabs(const Frame& frame, Rect& row) {
  const std::vector<const ViewInfo*> tabs = frame.navigator.views().tabs();
  std::vector<const char*> names(tabs.size());
  std::ranges::transform(tabs, names.begin(), &ViewInfo::name);
  const View lit = frame.navigator.view_info().under_tab.value_or(frame.navigator.view());
  const auto shown = static_cast<std::size_t>(std::ranges::find(tabs, lit, &ViewInfo::id) - tabs.begin());
  const std::size_t chosen =
      choices(frame.canvas, row.cut_right(choices_width(frame.canvas, names, font::kBody)), names, shown, font::kBody);
  if (chosen != shown) frame.ask(action::Show{tabs[chosen]->id});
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

Dialog draw_top_bar(const Frame& frame, Rect area, const ViewLayout& layout, bool has_lesson) {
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
  draw_view_tabs(frame, row);
  row.cut_right(size::kPad);

  const std::string& program = frame.navigator.recording().info().program;
  const Rect name{row.x, row.y, kMaxNameWidth, row.h};
  row.cut_left(canvas.text(name, program.empty() ? "Warpglass" : program, font::kTitle, frame.theme.text) + size::kPad);
  draw_badge(canvas, row, frame.navigator.recording(), frame.navigator.live());
  row.cut_left(size::kTextRow);
  if (frame.navigator.launch() == nullptr) return asked;
  // Where there is little room, the launch is worth more than the place in it.
  for (std::vector<std::string> crumbs = breadcrumbs(frame, layout); !crumbs.empty(); crumbs.pop_back()) {
    const std::string text = fmt::format("{}", fmt::join(crumbs, ""));
    if (canvas.text_width(text, font::kTiny) > row.w) continue;
    fitted_text(canvas, row, text, font::kBody, frame.theme.text);
    break;
  }
  return asked;
}

}  // namespace wg::viz
