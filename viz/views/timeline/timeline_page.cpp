#include "viz/views/timeline/timeline_page.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/explain/timeline_words.h"
#include "core/explain/wording.h"
#include "viz/model/timeline/call_place.h"
#include "viz/views/answer.h"
#include "viz/views/timeline/timeline_pictures.h"
#include "viz/widgets/controls.h"

namespace wg::viz {
namespace {

constexpr float kCallCaptionHeight = 52;
/// Of the height, what the memories keep when there are many lanes.
constexpr float kLeastMemoryShare = 0.28F;

std::string time_source_text(const Navigator& navigator) {
  if (navigator.timeline().is_measured) return "Measured, in a run with no replays";
  if (navigator.control().is_measuring()) return "Running the program again…";
  const std::deque<Launch>& launches = navigator.recording().launches();
  const bool has_timings = !launches.empty() && launches.front().timing;
  return has_timings ? "Kernels timed alone; the rest is estimated" : "Estimated from the GPU's profile";
}

void draw_footer(const Frame& frame, Rect row, const TracksLayout& lanes) {
  Canvas& canvas = frame.canvas;
  const Navigator& navigator = frame.navigator;
  const RunControl& control = navigator.control();
  if (control.is_measuring() && button_at_right(canvas, row, "Cancel", Look::Normal, "End the second run"))
    frame.ask(action::CancelRerun{});
  if (control.can_measure() &&
      button_at_right(canvas, row, "Measure", navigator.timeline().is_measured ? Look::Quiet : Look::Primary,
                      "Runs the program again on the GPU, with no replays, and times each copy and launch")) {
    frame.ask(action::MeasureTimes{});
  }
  row.cut_left(lanes.tracks.x - row.x);
  if (lanes.scale_ns > 0) {
    const Rect scale = row.cut_left(lanes.scale_width);
    canvas.fill(scale.centered(scale.w, size::kLine), frame.theme.muted);
    for (const float x : {scale.x, scale.right() - size::kLine})
      canvas.fill({x, scale.center().y - size::kGap, size::kLine, 2 * size::kGap}, frame.theme.muted);
    row.cut_left(size::kGap);
    row.cut_left(canvas.text(row, duration_text(lanes.scale_ns), font::kSmall, frame.theme.muted) + size::kPad);
  }
  const bool has_failed = !control.measuring_failure().empty();
  canvas.text(row, has_failed ? "It could not be measured" : time_source_text(navigator), font::kSmall,
              navigator.timeline().is_measured && !has_failed ? frame.theme.muted : frame.theme.warning, Align::Right);
  if (canvas.pointer(row).hovered && has_failed) canvas.set_tooltip(control.measuring_failure());
}

}  // namespace

ViewEntry TimelinePage::entry() {
  return {.info = {.id = View::Timeline,
                   .name = "Timeline",
                   .key = 'Z',
                   .help = "Timeline view (the host's side)",
                   .axis = &call_axis()},
          .layout = {.width = ViewWidth::Wide, .room = {1100, 780}, .is_of_run = true},
          .make = make_page<TimelinePage>};
}

Headline TimelinePage::headline(const Frame& frame) {
  Headline headline = time_headline(frame.navigator.timeline());
  if (headline.tone == Tone::Good && has_host_finding(frame.navigator.recording())) headline.tone = Tone::Neutral;
  return headline;
}

void TimelinePage::draw(const Frame& frame, Rect area) {
  const Navigator& navigator = frame.navigator;
  const Recording& recording = navigator.recording();
  const RunTimeline& timeline = navigator.timeline();
  if (timeline.calls.empty()) {
    frame.canvas.paragraph(area,
                           timeline.left_out > 0
                               ? "This recording is from before Warpglass kept the host's calls in order."
                               : "The program has made no call yet.",
                           font::kBody, frame.theme.muted, Align::Center);
    return;
  }
  const CallArrays& arrays = navigator.call_arrays();
  if (std::exchange(revision_, recording.revision()) != recording.revision()) {
    lanes_ = LaneList(timeline);
    memories_height_ = MemoriesLayout::wanted_height(timeline, arrays);
  }
  const std::optional<CallCursor> cursor = call_at(timeline, navigator.time());
  cursor ? states_.go_to(recording, timeline, arrays, cursor->index, cursor->phase >= 1) : states_.clear();

  const Rect footer = area.cut_bottom(size::kControl);
  area.cut_bottom(size::kTight);
  const float shared = area.h - kCallCaptionHeight;
  const float for_memories = std::max(shared - TracksLayout::wanted_height(lanes_), kLeastMemoryShare * shared);
  paint(frame,
        MemoriesLayout::of(timeline, arrays, states_, cursor, area.cut_top(std::min(memories_height_, for_memories))));
  const std::string caption = cursor ? call_sentence(recording, timeline, arrays, cursor->index) : "The program starts";
  const bool is_trouble = cursor && wg::is_trouble(timeline.calls[cursor->index].call->kind);
  fitted_text(frame.canvas, area.cut_top(kCallCaptionHeight), caption, font::kTitle,
              is_trouble ? frame.theme.error : frame.theme.working);

  const TracksLayout::Subject subject{recording, timeline, arrays, lanes_,
                                      cursor ? std::optional(cursor->index) : std::nullopt};
  const TracksLayout lanes = TracksLayout::of(subject, window_, area);
  paint(frame, lanes, subject);
  answer(frame, respond(lanes, subject, frame.canvas.mouse()));
  window_.follow(frame.canvas.mouse(), lanes.tracks);
  draw_footer(frame, {footer.x, lanes.tracks.bottom() + size::kTight, footer.w, footer.h}, lanes);
}

void TimelinePage::draw_facts(const Frame& frame, Rect& column) {
  const RunTimeline& timeline = frame.navigator.timeline();
  heading(frame.canvas, column, "The whole run", time_source(timeline));
  const auto add = [&](const char* label, const std::string& value) {
    fact(frame.canvas, column.cut_top(size::kTextRow), label, value, font::kSmall, frame.theme.text);
  };
  add("First work to last", duration_text(timeline.total.length()));
  add("Copies with the host", duration_text(timeline.copy_ns));
  add("Kernels and fills", duration_text(timeline.kernel_ns));
  add("Saved by overlap", duration_text(std::max(0.0, timeline.overlap_ns())));
  add("GPU idle", duration_text(std::max(0.0, timeline.total.length() - timeline.busy_ns)));
  if (timeline.left_out > 0) add("Calls not listed", grouped(timeline.left_out));
}

void TimelinePage::note_look(const Navigator& navigator, Place& place) const {
  if (navigator.view() == View::Timeline) note_call(navigator, place);
}

void TimelinePage::take_look(Navigator& /*navigator*/, const Place& /*place*/) { window_ = {}; }

bool TimelinePage::take_setting(const std::string& name, const std::string& /*value*/) { return is_call_setting(name); }

}  // namespace wg::viz
