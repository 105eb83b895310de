#include "viz/views/panels/launch_list.h"

#include <fmt/format.h>

#include "core/explain/headline.h"
#include "core/explain/kernel_name.h"
#include "core/explain/wording.h"

namespace wg::viz {
namespace {

constexpr float kLaunchRowHeight = 29;
constexpr std::size_t kMinRows = 3;
constexpr std::size_t kMaxLaunchRows = 6;

bool shows_status(const Navigator& navigator) { return navigator.live() || !navigator.recording().end(); }

void draw_row(const Frame& frame, const HostRow& host, Rect row) {
  Canvas& canvas = frame.canvas;
  const Recording& recording = frame.navigator.recording();
  if (canvas.pointer(row).hovered) canvas.set_tooltip(host_row_details(recording, host));
  row.cut_left(size::kTextRow);
  row.cut_left(canvas.text(row, "host", font::kSmall, frame.theme.faint) + size::kGap);
  std::string text = host_row_text(recording, host, true);
  if (canvas.text_width(text, font::kTiny) > row.w) text = host_row_text(recording, host, false);
  fitted_text(canvas, row, text, font::kSmall, frame.theme.muted);
}

/// A folded row stands for the selected launch if that is among its own, else for its first.
void draw_row(const Frame& frame, const LaunchRow& launches, Rect row) {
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
  const float number_width = canvas.text_width(std::to_string(recording.launches().size()), font::kCode);
  canvas.text(row.cut_left(number_width), std::to_string(launch.begin.launch), font::kCode, frame.theme.muted,
              Align::Right);
  row.cut_left(size::kPad);
  const Headline headline = headline_of(kernel, launch);
  row.cut_right(canvas.text(row, headline.text, font::kSmall, frame.theme.of(headline.tone), Align::Right) +
                size::kGap);
  const std::string repeats = launches.count > 1 ? " ×" + grouped(launches.count) : "";
  const Rect name{row.x, row.y, row.w - canvas.text_width(repeats, font::kSmallBold) - size::kTight, row.h};
  row.cut_left(canvas.text(name, short_kernel_name(kernel.name), font::kCode, frame.theme.text) + size::kTight);
  canvas.text(row, repeats, font::kSmallBold, frame.theme.accent);
}

Headline status_of(const Navigator& navigator) {
  const Recording& recording = navigator.recording();
  switch (navigator.run_state()) {
    case RunState::Finished:
      if (recording.end()->exit_code == 0) return {"The program has finished"};
      return {fmt::format("The program exited with status {}", recording.end()->exit_code), Tone::Error};
    case RunState::Failed:
      return {"The run failed", Tone::Error};
    case RunState::Cancelled:
      return {"The run was cancelled"};
    default:
      break;
  }
  // What follows a comma, such as the time left, is in the banner over the view.
  if (const std::string& text = recording.progress().text; !text.empty()) return {text.substr(0, text.find(','))};
  if (navigator.can_resume()) return {fmt::format("Stopped at launch {}", *recording.stopped_at()), Tone::Good};
  return {navigator.live() ? "Running" : "Reading the recording"};
}

void draw_status(const Frame& frame, Rect row) {
  Canvas& canvas = frame.canvas;
  const Navigator& navigator = frame.navigator;
  const Progress& progress = navigator.recording().progress();
  if (navigator.can_resume() && progress.text.empty()) {
    const bool breaks = !navigator.control().breakpoints().empty();
    if (button_at_right(canvas, row, breaks ? "Run to breakpoint" : "Run to end", Look::Quiet,
                        "Record the launches until then without stopping (R)"))
      frame.ask(action::Run{});
  } else if (!navigator.recording().end() && navigator.launch() != nullptr) {
    if (button_at_right(canvas, row, "Cancel", Look::Normal, "End the program")) frame.ask(action::CancelRun{});
    progress_bar(canvas, row.cut_bottom(size::kTight), progress.text.empty() ? -1 : progress.fraction);
  }
  const Headline status = status_of(navigator);
  canvas.text(row, status.text, font::kSmall, frame.theme.of(status.tone));
}

}  // namespace

void LaunchList::update_rows(const Recording& recording) {
  const auto& launches = recording.launches();
  const std::array listed{launches.size(), launches.empty() ? 0 : launches.back().findings.size(),
                          recording.host_calls_after(launches.size()).size()};
  if (std::exchange(listed_, listed) != listed) rows_ = list_rows(recording);
}

void LaunchList::draw(const Frame& frame, Rect& column, std::string_view typed) {
  Canvas& canvas = frame.canvas;
  const auto& launches = frame.navigator.recording().launches();
  update_rows(frame.navigator.recording());
  const float list_height = static_cast<float>(std::clamp(rows_.size(), kMinRows, kMaxLaunchRows)) * kLaunchRowHeight;
  const float status_height = shows_status(frame.navigator) ? size::kControl : 0;
  Rect area =
      panel(canvas, column.cut_top(2 * size::kGap + size::kControl + size::kTight + list_height + status_height));
  Rect top = area.cut_top(size::kControl);
  Look look = frame.navigator.can_resume() ? Look::Primary : Look::Normal;
  if (!frame.navigator.has_next_launch()) look = Look::Disabled;
  if (button_at_right(canvas, top, "Next launch", look, "Go on to the next launch (N)"))
    frame.ask(action::NextLaunch{});
  heading(canvas, top, "Launches",
          !typed.empty()               ? fmt::format("Enter goes to {}", typed)
          : launches.size() > kMinRows ? grouped(launches.size())
                                       : "");
  area.cut_top(size::kTight);
  if (status_height > 0) draw_status(frame, area.cut_bottom(status_height).inset(0, size::kHair));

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
    std::visit([&](const auto& row) { draw_row(frame, row, rect); }, rows_[index]);
  });
}

}  // namespace wg::viz
