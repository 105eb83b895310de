#include "viz/views/panels/bottom_bar.h"

#include <fmt/format.h>

#include <algorithm>
#include <string>

#include "core/explain/headline.h"
#include "core/explain/wording.h"
#include "viz/views/panels/drawer.h"
#include "viz/views/panels/transport.h"
#include "viz/widgets/controls.h"

namespace wg::viz {
namespace {

/// Of the room that it shares with the playback controls.
constexpr float kMaxStatusShare = 0.4F;

Headline status_of(const Navigator& navigator) {
  const Recording& recording = navigator.recording();
  switch (navigator.run_state()) {
    case RunState::Finished:
      if (recording.end()->exit_code == 0) return {navigator.live() ? "The program has finished" : ""};
      return {fmt::format("The program exited with status {}", recording.end()->exit_code), Tone::Error};
    case RunState::Failed:
      return {"The run failed", Tone::Error};
    case RunState::Cancelled:
      return {navigator.live() ? "The run was cancelled" : "Recorded up to here"};
    default:
      break;
  }
  // What follows a comma, such as the time left, is in the banner over the view.
  if (const std::string& text = recording.progress().text; !text.empty()) return {text.substr(0, text.find(','))};
  if (navigator.can_resume()) return {fmt::format("Stopped at launch {}", *recording.stopped_at()), Tone::Good};
  return {navigator.live() ? "Running" : "Reading the recording"};
}

/// Cuts it off the right of `row`. Without a launch, the card in the middle has the progress.
void draw_status(const Frame& frame, Rect& row, std::string_view typed) {
  Canvas& canvas = frame.canvas;
  const Navigator& navigator = frame.navigator;
  const Progress& progress = navigator.recording().progress();
  const bool waits = navigator.can_resume() && progress.text.empty();
  const bool works = !waits && !navigator.recording().end();
  if (works && navigator.launch() == nullptr) return;
  if (waits &&
      button_at_right(canvas, row, navigator.control().breakpoints().empty() ? "Run to end" : "Run to breakpoint",
                      Look::Quiet, "Record the launches until then without stopping (R)"))
    frame.ask(action::Run{});
  if (works && button_at_right(canvas, row, "Cancel", Look::Normal, "End the program")) frame.ask(action::CancelRun{});

  const Headline status =
      typed.empty() ? status_of(navigator) : Headline{fmt::format("Enter goes to {}", typed), Tone::Good};
  row.cut_right(size::kGap);
  Rect words = row.cut_right(std::min(canvas.text_width(status.text, font::kSmall), row.w * kMaxStatusShare));
  row.cut_right(size::kPad);
  if (works) progress_bar(canvas, words.cut_bottom(size::kTight), progress.text.empty() ? -1 : progress.fraction);
  canvas.text(words, status.text, font::kSmall, frame.theme.of(status.tone));
  if (canvas.pointer(words).hovered && works) canvas.set_tooltip(progress.text);
}

}  // namespace

void draw_bottom_bar(const Frame& frame, Rect area, Drawer& drawer, std::string_view typed) {
  const Navigator& navigator = frame.navigator;
  Rect row = panel(frame.canvas, area);
  drawer.draw_button(frame, row);
  Look look = navigator.can_resume() ? Look::Primary : Look::Normal;
  if (!navigator.has_next_launch()) look = Look::Disabled;
  const bool is_only_launch = navigator.recording().end() && navigator.recording().launches().size() <= 1;
  if (!is_only_launch && button_at_right(frame.canvas, row, "Next launch", look, "Go on to the next launch (N)"))
    frame.ask(action::NextLaunch{});
  draw_status(frame, row, typed);
  if (navigator.launch() != nullptr || navigator.view() == View::Timeline) draw_transport(frame, row);
}

}  // namespace wg::viz
