#include "viz/views/panels/notices.h"

#include <fmt/format.h>

#include "core/explain/findings.h"
#include "core/explain/run_wording.h"
#include "core/explain/wording.h"
#include "viz/views/findings/finding_list_panel.h"
#include "viz/widgets/controls.h"

namespace wg::viz {
namespace {

constexpr float kCardWidth = 860;
constexpr float kProgressWidth = 520;
constexpr float kMaxBannerHeight = 160;

/// A column down the middle of `area`, starting a little above its centre.
Rect card_in(Rect area) {
  area = area.centered(std::min(area.w, kCardWidth), area.h);
  area.cut_top(area.h / 4);
  return area;
}

void card_text(const Frame& frame, Rect& card, std::string_view title, Color color, std::string_view body) {
  frame.canvas.paragraph(card, title, font::kLarge, color, Align::Center);
  card.cut_top(size::kGap);
  frame.canvas.paragraph(card, body, font::kBody, frame.theme.text, Align::Center);
  card.cut_top(size::kPad);
}

void note(const Frame& frame, Rect& column, std::string_view title, std::string_view text, Color color) {
  const float top = column.y;
  column.cut_left(size::kGap + size::kTight);
  frame.canvas.text(column.cut_top(size::kTextRow), title, font::kSmallBold, color);
  frame.canvas.paragraph(column, text, font::kSmall, frame.theme.text);
  column.cut_left(-size::kGap - size::kTight);
  frame.canvas.fill({column.x, top + size::kLine, size::kLine, column.y - top - size::kLine}, color);
  column.cut_top(size::kGap);
}

void banner(const Frame& frame, Rect& area, std::string_view text, Color color) {
  Canvas& canvas = frame.canvas;
  const float height = canvas.paragraph_height(text, font::kSmall, area.w - 2 * size::kPad) + 2 * size::kTight;
  const Rect band = area.cut_top(std::min(height, kMaxBannerHeight));
  area.cut_top(size::kTight);
  canvas.fill(band, frame.theme.dim(color), size::kRadius);
  if (height > band.h && canvas.pointer(band).hovered) canvas.set_tooltip(std::string(text));
  Rect inside = band.inset(size::kPad, size::kTight);
  const Canvas::Clip clip(canvas, inside);
  canvas.paragraph(inside, text, font::kSmall, color);
}

void draw_failure(const Frame& frame, Rect card) {
  const Recording& recording = frame.navigator.recording();
  const bool started = recording.end()->outcome != Outcome::CouldNotRun;
  card_text(frame, card, started ? "The program crashed" : "Could not run", frame.theme.error,
            recording.end()->message);
  for (const Diagnostic& diagnostic : recording.diagnostics()) {
    if (diagnostic.severity != Severity::Error || card.h <= 0) continue;
    std::string place = diagnostic.file_name.empty() ? "error" : diagnostic.file_name;
    if (diagnostic.line != 0) place += fmt::format(":{}", diagnostic.line);
    note(frame, card, place, diagnostic.message, frame.theme.error);
  }
}

}  // namespace

void draw_run_card(const Frame& frame, Rect area) {
  Canvas& canvas = frame.canvas;
  const Canvas::Clip clip(canvas, area);
  const Progress& progress = frame.navigator.recording().progress();
  Rect card = card_in(area);
  if (const Recording& recording = frame.navigator.recording(); recording.end() && has_host_finding(recording)) {
    const Finding& finding = *std::ranges::max_element(recording.findings(), {}, &Finding::severity);
    card_text(frame, card, finding_heading(finding).c_str(), frame.theme.of(finding.severity), finding.message);
    constexpr std::string_view kLabel = "Show the timeline";
    if (button(canvas, card.cut_top(2 * size::kControl).centered(button_width(canvas, kLabel), size::kControl), kLabel))
      frame.ask(action::Pose{View::Timeline});
    return;
  }
  switch (frame.navigator.run_state()) {
    case RunState::Failed:
      draw_failure(frame, card);
      return;
    case RunState::Cancelled:
      card_text(frame, card, "Cancelled", frame.theme.muted, "Press O to open a program, or drop its files here.");
      return;
    case RunState::Finished:
      card_text(frame, card, "No kernel was launched", frame.theme.muted, "The program ended without one.");
      return;
    default:
      break;
  }
  const char* fallback = frame.navigator.live() ? "Waiting for the first launch" : "Reading the recording";
  card_text(frame, card, progress.text.empty() ? fallback : progress.text.c_str(), frame.theme.text, "");
  progress_bar(canvas, card.cut_top(size::kGap).centered(kProgressWidth, size::kGap),
               progress.text.empty() ? -1 : progress.fraction);
  card.cut_top(size::kTextRow);
  if (button(canvas, card.cut_top(size::kControl).centered(button_width(canvas, "Cancel"), size::kControl), "Cancel")) {
    frame.ask(action::CancelRun{});
  }
  card.cut_top(size::kTextRow);
  canvas.paragraph(card, frame.navigator.recording().info().engine_reason, font::kBody, frame.theme.muted,
                   Align::Center);
}

void draw_failure_banner(const Frame& frame, Rect& area) {
  const Recording& recording = frame.navigator.recording();
  if (const std::string text = unrecorded_text(recording); !text.empty())
    banner(frame, area, text, frame.theme.warning);
  // Every value in the picture rests on the guess.
  const Launch* launch = frame.navigator.launch();
  if (const std::string guess = launch != nullptr ? launch->begin.guess : ""; !guess.empty() && !frame.is_drawer_open) {
    const Rect row = area.cut_top(size::kTextRow);
    frame.canvas.text(row, "The file launches nothing, so this launch was guessed.", font::kSmall, frame.theme.warning);
    if (frame.canvas.pointer(row).hovered) frame.canvas.set_tooltip(guess);
  }
  // With a launch, the run's findings are listed among its own.
  if (launch == nullptr && has_host_finding(recording))
    return banner(frame, area, recording.findings().front().message,
                  frame.theme.of(recording.findings().front().severity));
  if (frame.navigator.run_state() != RunState::Failed) return;
  const RunEnd& end = *recording.end();
  if (is_late_refusal(end)) {
    banner(frame, area, "The run ends early. " + end.message, frame.theme.warning);
  } else {
    banner(frame, area, "The run failed: " + end.message, frame.theme.error);
  }
}

void draw_progress_banner(const Frame& frame, Rect& area) {
  const Progress& progress = frame.navigator.recording().progress();
  if (frame.navigator.launch() == nullptr || !frame.device().simulated || !frame.counting() || progress.text.empty())
    return;
  Canvas& canvas = frame.canvas;
  Rect row = panel(canvas, area.cut_top(size::kControl + 2 * size::kGap));
  area.cut_top(size::kTight);
  if (button_at_right(canvas, row, "Cancel", Look::Normal, "End the program")) frame.ask(action::CancelRun{});
  row.cut_left(canvas.text(row, progress.text, font::kBody, frame.theme.text) + size::kPad);
  progress_bar(canvas, row.centered(row.w - size::kGap, size::kGap), progress.fraction);
}

void draw_shapeless_launch(const Frame& frame, Rect area) {
  const Canvas::Clip clip(frame.canvas, area);
  const Launch& launch = frame.launch();
  Rect card = card_in(area);
  if (!launch.findings.empty()) {
    card_text(frame, card, "This launch cannot run", frame.theme.error, launch.findings.front().message);
  } else {
    card_text(frame, card, "No grid to show", frame.theme.muted,
              launch.notices.empty() ? "" : launch.notices.front().text);
  }
}

void draw_untraced(const Frame& frame, Rect& area, Align align) {
  Canvas& canvas = frame.canvas;
  const Navigator& navigator = frame.navigator;
  const std::optional<std::uint64_t> nearest = navigator.nearest_traced_block();
  const bool measuring = navigator.live() && !frame.launch().ended && navigator.run_state() == RunState::Running;
  const std::string failure = navigator.control().rerun_failure(frame.selection().launch);
  std::string text = nearest ? "This block was not traced." : "No block of this launch was traced.";
  if (nearest && !navigator.live() && align == Align::Center)
    text += fmt::format(" The recording holds {}.", traced_blocks_text(frame.launch()));
  if (!failure.empty()) text = align == Align::Center ? failure : "It could not be traced in another run.";
  if (measuring) text = "Traces come after the counters.";
  if (navigator.trace_wait() == TraceWait::Engine) text = "Tracing this block…";
  if (navigator.trace_wait() == TraceWait::Rerun) text = "Running the program again to trace this block…";
  const Rect top = area;
  canvas.paragraph(area, text, font::kSmall, failure.empty() ? frame.theme.muted : frame.theme.warning, align);
  if (canvas.pointer({top.x, top.y, top.w, area.y - top.y}).hovered && nearest && align != Align::Center) {
    canvas.set_tooltip(failure.empty() ? fmt::format("There are traces of {}.", traced_blocks_text(frame.launch()))
                                       : failure);
  }
  const auto offer = [&](std::string_view label, Look look, std::string_view tip, const Action& action) {
    area.cut_top(size::kTight);
    Rect row = area.cut_top(size::kControl);
    const float width = button_width(canvas, label);
    if (button(canvas, align == Align::Center ? row.centered(width, row.h) : row.cut_left(width), label, look, tip))
      frame.ask(action);
  };
  if (navigator.trace_wait() == TraceWait::Rerun)
    offer("Cancel", Look::Normal, "End the second run", action::CancelRerun{});
  if (navigator.trace_wait() != TraceWait::None) return;
  if (navigator.control().can_rerun(frame.launch())) {
    offer("Trace it", Look::Primary, "Runs the program again up to this launch",
          action::SelectBlock{frame.selection().block});
    return;
  }
  if (!nearest) return;
  area.cut_top(size::kTight);
  const std::string place = position_text(frame.launch().begin.grid, *nearest);
  std::string label = "Go to traced block " + place;
  if (button_width(canvas, label) > area.w) {
    canvas.paragraph(area, "The nearest that was:", font::kSmall, frame.theme.muted, align);
    area.cut_top(size::kTight);
    label = place;
  }
  Rect row = area.cut_top(size::kControl);
  const float width = std::min(row.w, button_width(canvas, label));
  if (button(canvas, align == Align::Center ? row.centered(width, row.h) : row.cut_left(width), label)) {
    frame.ask(action::SelectBlock{*nearest});
  }
}

void draw_untraced_block(const Frame& frame, Rect area) {
  Rect card = card_in(area);
  frame.canvas.paragraph(card, "Block " + position_text(frame.launch().begin.grid, frame.selection().block),
                         font::kLarge, frame.theme.text, Align::Center);
  card.cut_top(size::kGap);
  draw_untraced(frame, card, Align::Center);
}

float offer_debug(const Frame& frame, Rect row) {
  constexpr std::string_view kLabel = "Use --debug";
  const Rect rect = row.cut_right(button_width(frame.canvas, kLabel));
  if (button(frame.canvas, rect, kLabel, Look::Normal,
             "Start the program again, compiled with -G, which keeps every branch"))
    frame.ask(action::RunUnoptimised{});
  return rect.w;
}

void draw_alerts(const Frame& frame, Rect& column) {
  draw_finding_list(frame, column);
  if (const std::string& guess = frame.launch().begin.guess; !guess.empty())
    note(frame, column, "guessed launch", guess, frame.theme.warning);
  for (const Notice& notice : frame.launch().notices) {
    if (notice.kind == NoticeKind::Coverage) continue;
    const char* title = notice.kind == NoticeKind::Untouched ? "ran untouched" : "not all counted";
    note(frame, column, notice.kind == NoticeKind::Limited ? "limited" : title, notice.text, frame.theme.control);
  }
}

void draw_engine_reason(const Frame& frame, Rect& column) {
  const std::string& reason = frame.navigator.recording().info().engine_reason;
  if (!reason.empty()) note(frame, column, "simulated on the CPU", reason, frame.theme.warning);
}

void draw_coverage(const Frame& frame, Rect& column) {
  for (const Notice& notice : frame.launch().notices) {
    if (notice.kind != NoticeKind::Coverage) continue;
    frame.canvas.paragraph(column, notice.text, font::kSmall, frame.theme.muted);
    column.cut_top(size::kTight);
  }
}

}  // namespace wg::viz
