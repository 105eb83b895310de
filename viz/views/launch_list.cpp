#include "viz/views/launch_list.h"

#include <fmt/format.h>

#include "core/explain/headline.h"
#include "core/explain/kernel_name.h"
#include "core/explain/wording.h"

namespace wg {
namespace {

constexpr float kRowHeight = 36;
constexpr std::size_t kMinRows = 3;
constexpr std::size_t kMaxRows = 5;

bool shows_status(const Navigator& navigator) { return navigator.live() || !navigator.recording().end(); }

void draw_row(const Frame& frame, const Launch& launch, Rect row) {
  Canvas& canvas = frame.canvas;
  const Recording& recording = frame.navigator.recording();
  const Kernel& kernel = recording.kernel_of(launch);
  const Pointer pointer = canvas.pointer(row);
  if (launch.begin.launch == frame.selection().launch) {
    canvas.fill(row, frame.theme.highlight, size::kRadius);
  } else if (pointer.hovered) {
    canvas.fill(row, frame.theme.raised.faded(0.5F), size::kRadius);
  }
  if (pointer.clicked) frame.ask(action::SelectLaunch{launch.begin.launch});
  if (pointer.hovered) {
    std::string call = kernel.name;
    for (std::size_t i = 0; i < std::min(kernel.parameters.size(), launch.begin.arguments.size()); ++i) {
      call += fmt::format("\n{} = {}", kernel.parameters[i].name, launch.begin.arguments[i]);
    }
    canvas.set_tooltip(call);
  }
  row = row.inset(size::kGap, 0);
  const float number_width = canvas.text_width(std::to_string(recording.launches().size()), font::kCode);
  canvas.text(row.cut_left(number_width), std::to_string(launch.begin.launch), font::kCode, frame.theme.muted,
              Align::Right);
  row.cut_left(size::kPad);
  const Headline headline = headline_of(kernel, launch);
  row.cut_right(canvas.text(row, headline.text, font::kSmall, frame.theme.of(headline.tone), Align::Right) +
                size::kGap);
  canvas.text(row, short_kernel_name(kernel.name), font::kCode, frame.theme.text);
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
    if (button_at_right(canvas, row, "Run to end", Look::Quiet, "Record the remaining launches without stopping (R)")) {
      frame.ask(action::RunToEnd{});
    }
  } else if (!navigator.recording().end() && navigator.launch() != nullptr) {
    if (button_at_right(canvas, row, "Cancel", Look::Normal, "End the program")) frame.ask(action::CancelRun{});
    progress_bar(canvas, row.cut_bottom(size::kTight), progress.text.empty() ? -1 : progress.fraction);
  }
  const Headline status = status_of(navigator);
  canvas.text(row, status.text, font::kSmall, frame.theme.of(status.tone));
}

}  // namespace

float LaunchList::height(const Navigator& navigator) {
  const std::size_t rows = std::clamp(navigator.recording().launches().size(), kMinRows, kMaxRows);
  return 2 * size::kGap + size::kControl + size::kTight + static_cast<float>(rows) * kRowHeight +
         (shows_status(navigator) ? size::kControl : 0);
}

void LaunchList::draw(const Frame& frame, Rect area) {
  Canvas& canvas = frame.canvas;
  const auto& launches = frame.navigator.recording().launches();
  area = panel(canvas, area);
  Rect top = area.cut_top(size::kControl);
  Look look = frame.navigator.can_resume() ? Look::Primary : Look::Normal;
  if (!frame.navigator.has_next_launch()) look = Look::Disabled;
  if (button_at_right(canvas, top, "Next launch", look, "Go on to the next launch (N)"))
    frame.ask(action::NextLaunch{});
  heading(canvas, top, "Launches", launches.size() > kMaxRows ? grouped(launches.size()) : "");
  area.cut_top(size::kTight);
  if (shows_status(frame.navigator)) draw_status(frame, area.cut_bottom(size::kControl).inset(0, size::kHair));

  if (launches.empty()) canvas.text(area, "None so far", font::kSmall, frame.theme.faint, Align::Center);
  if (std::exchange(revealed_launch_, frame.selection().launch) != frame.selection().launch) {
    const float bottom = static_cast<float>(revealed_launch_) * kRowHeight;
    scroll_.reveal(bottom - 2 * kRowHeight, bottom + kRowHeight, area.h);
  }
  area.cut_left(-size::kGap);
  scroll_.rows(canvas, area, launches.size(), kRowHeight,
               [&](std::size_t index, Rect row) { draw_row(frame, launches[index], row); });
}

}  // namespace wg
