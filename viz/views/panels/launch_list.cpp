#include "viz/views/panels/launch_list.h"

#include <fmt/format.h>

#include "core/explain/headline.h"
#include "core/explain/kernel_name.h"
#include "core/explain/wording.h"

namespace wg::viz {
namespace {

/// Two lines.
constexpr float kLaunchRowHeight = 66;

void draw_row(const Frame& frame, const HostRow& host, Rect row) {
  Canvas& canvas = frame.canvas;
  const Recording& recording = frame.navigator.recording();
  if (canvas.pointer(row).hovered) canvas.set_tooltip(host_row_details(recording, host));
  row.cut_left(size::kTextRow);
  row = row.inset(0, size::kLine);
  row.cut_left(canvas.text(row.row(0, 2), "host", font::kSmall, frame.theme.faint) + size::kGap);
  std::string text = host_row_text(recording, host, true);
  if (canvas.paragraph_height(text, font::kSmall, row.w) > row.h) text = host_row_text(recording, host, false);
  const Canvas::Clip clip(canvas, row);
  canvas.paragraph(row, text, font::kSmall, frame.theme.muted);
}

/// A folded row stands for the selected launch if that is among its own, else for its first.
void draw_row(const Frame& frame, const LaunchRow& launches, Rect row, LaunchHeadlines& headlines) {
  const bool selected = launches.holds(frame.selection().launch);
  const Launch& launch =
      frame.navigator.recording().launches()[(selected ? frame.selection().launch : launches.first) - 1];
  Canvas& canvas = frame.canvas;
  const Recording& recording = frame.navigator.recording();
  const Kernel& kernel = recording.kernel_of(launch);
  const Pointer pointer = canvas.pointer(row);
  if (selected) {
    canvas.fill(row, frame.theme.highlight, size::kRadius);
  } else if (pointer.hovered) {
    canvas.fill(row, frame.theme.raised.faded(0.5F), size::kRadius);
  }
  const Rect gutter = row.cut_left(size::kTextRow);
  const bool on_gutter = canvas.pointer(gutter).hovered;
  breakpoint_mark(canvas, gutter, frame.navigator.control().breaks_at(launch), pointer.hovered);
  if (pointer.clicked)
    frame.ask(on_gutter ? Action{action::ToggleBreakpoint{breakpoint_for(kernel)}}
                        : Action{action::SelectLaunch{launch.begin.launch}});
  if (pointer.hovered && !on_gutter) {
    std::string call = kernel.name;
    if (launches.count > 1)
      call += fmt::format("\n{}, from {} to {}. This is launch {}.", counted(launches.count, "launch"), launches.first,
                          launches.last(), launch.begin.launch);
    for (std::size_t i = 0; i < std::min(kernel.parameters.size(), launch.begin.arguments.size()); ++i) {
      call += fmt::format("\n{} = {}", kernel.parameters[i].name, launch.begin.arguments[i]);
    }
    canvas.set_tooltip(call);
  }
  row.cut_right(size::kGap);
  row = row.inset(0, size::kLine);
  Rect verdict = row.cut_bottom(row.h / 2);
  const float number_width = canvas.text_width(std::to_string(recording.launches().size()), font::kCode);
  canvas.text(row.cut_left(number_width), std::to_string(launch.begin.launch), font::kCode, frame.theme.muted,
              Align::Right);
  row.cut_left(size::kPad);
  const Headline& headline = headlines.of(recording, launch);
  verdict.cut_left(number_width + size::kPad);
  canvas.text(verdict, headline.text, font::kSmall, frame.theme.of(headline.tone));
  const std::string repeats = launches.count > 1 ? " ×" + grouped(launches.count) : "";
  const Rect name{row.x, row.y, row.w - canvas.text_width(repeats, font::kSmallBold) - size::kTight, row.h};
  row.cut_left(canvas.text(name, short_kernel_name(kernel.name), font::kCode, frame.theme.text) + size::kTight);
  canvas.text(row, repeats, font::kSmallBold, frame.theme.accent);
}

}  // namespace

const Headline& LaunchHeadlines::of(const Recording& recording, const Launch& launch) {
  if (std::exchange(revision_, recording.revision()) != recording.revision()) known_.clear();
  const auto [entry, is_new] = known_.try_emplace(&launch);
  if (is_new) entry->second = headline_of(recording, launch);
  return entry->second;
}

void LaunchList::update_rows(const Recording& recording) {
  const auto& launches = recording.launches();
  const std::array listed{launches.size(), launches.empty() ? 0 : launches.back().findings.size(),
                          recording.host_calls_after(launches.size()).size()};
  if (std::exchange(listed_, listed) != listed) rows_ = list_rows(recording);
}

void LaunchList::draw(const Frame& frame, Rect area, LaunchHeadlines& headlines) {
  Canvas& canvas = frame.canvas;
  update_rows(frame.navigator.recording());
  if (rows_.empty()) canvas.text(area, "None so far", font::kSmall, frame.theme.faint, Align::Center);
  if (std::exchange(revealed_launch_, frame.selection().launch) != frame.selection().launch) {
    const auto row = std::ranges::find_if(rows_, [&](const ListRow& each) {
      return std::holds_alternative<LaunchRow>(each) && std::get<LaunchRow>(each).holds(revealed_launch_);
    });
    const float row_top = static_cast<float>(row - rows_.begin()) * kLaunchRowHeight;
    scroll_.reveal(row_top - kLaunchRowHeight, row_top + 2 * kLaunchRowHeight, area.h);
  }
  area.cut_left(-size::kGap);
  scroll_.rows(canvas, area, rows_.size(), kLaunchRowHeight, [&](std::size_t index, Rect rect) {
    if (const auto* host = std::get_if<HostRow>(&rows_[index])) return draw_row(frame, *host, rect);
    draw_row(frame, std::get<LaunchRow>(rows_[index]), rect, headlines);
  });
}

}  // namespace wg::viz
