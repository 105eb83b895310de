#include "viz/views/panels/timeline.h"

#include <fmt/format.h>

#include <array>

#include "core/explain/wording.h"
#include "viz/views/answer.h"
#include "viz/views/block/block_view.h"
#include "viz/widgets/controls.h"
#include "viz/widgets/plot.h"

namespace wg::viz {
namespace {

constexpr float kPlotHeight = 190;
/// The note under a title changes as the cursor moves, and the tracks must stay where they are.
constexpr float kNoteHeight = 62;

void draw_title(const Frame& frame, Rect area, std::string_view title, std::string_view note) {
  frame.canvas.text(area.cut_top(size::kTextRow), title, font::kSmallBold, frame.theme.text);
  frame.canvas.paragraph(area, note, font::kSmall, frame.theme.muted);
}

std::string page_note(const TimePage& page) {
  return page.count() == 1 ? "" : fmt::format(" · part {} of {}", page.number() + 1, page.count());
}

void paint_cursor(const Frame& frame, const TimePage& page) {
  const double now = frame.navigator.time();
  frame.canvas.fill(page.place(page.area(), {now, now}).inset(-size::kHair, -size::kLine), frame.theme.selection);
}

void paint(const Frame& frame, const SmTimelineLayout& layout) {
  const ScheduleIndex& schedule = *frame.navigator.schedule();
  const std::optional<std::uint32_t> selected = frame.navigator.selected_sm();
  const double now = frame.navigator.time();
  const Color running = frame.theme.running.toward(frame.theme.odd_warp, 0.4F);
  for (const SmTimelineLayout::Row& row : layout.rows) {
    frame.canvas.text(row.label, fmt::format("SM {}", row.sm), font::kSmall,
                      row.sm == selected ? frame.theme.accent : frame.theme.muted);
    frame.canvas.fill(row.band, frame.theme.background, size::kCellRadius);
    for (const auto& [bar, block] : row.bars) {
      Color color = frame.theme.waiting;
      if (now >= schedule.start_ns(block)) color = now < schedule.end_ns(block) ? running : frame.theme.finished;
      frame.canvas.fill(bar, block == frame.selection().block ? frame.theme.accent : color, size::kCellRadius);
    }
  }
  paint_cursor(frame, layout.page);
}

/// Where "global load" has no room, "load" may.
void label_event(const Frame& frame, Rect bar, std::string_view name, bool has_space) {
  if (has_space && frame.canvas.text_width(name, font::kSmall) > bar.w) name.remove_prefix(name.find(' ') + 1);
  cell_label(frame.canvas, bar, name, frame.theme.on_color);
}

void paint_warp_row(const Frame& frame, const WarpTimelineLayout::Row& row) {
  const TracedBlock& block = *frame.navigator.block();
  const bool selected = row.warp == frame.selection().warp;
  frame.canvas.text(row.label, fmt::format("warp {}", row.warp), selected ? font::kSmallBold : font::kSmall,
                    selected ? frame.theme.text : frame.theme.muted);
  for (const auto& [bar, event] : row.bars) {
    const EventId id{row.warp, event};
    const bool waits = block.site(id).kind == SiteKind::Barrier;
    const Color color = event_color(frame, id);
    frame.canvas.fill(waits ? bar.centered(bar.w, size::kLine) : bar.inset(0, 1),
                      selected ? color : frame.theme.half(color), size::kCellRadius);
    if (selected && !waits) label_event(frame, bar, block.name(id), is_access(block.site(id).kind));
  }
  if (row.untraced) frame.canvas.hatch(*row.untraced, frame.theme.waiting);
}

void paint(const Frame& frame, const WarpTimelineLayout& layout) {
  for (const WarpTimelineLayout::Row& row : layout.rows) paint_warp_row(frame, row);
  for (const Rect& barrier : layout.barriers) frame.canvas.fill(barrier, frame.theme.control);
  paint_cursor(frame, layout.page);
}

void draw_running_plot(const Frame& frame, Rect area) {
  const ScheduleIndex& schedule = *frame.navigator.schedule();
  const std::vector<double>& running = schedule.running_curve();
  std::vector<double> ns(running.size());
  for (std::size_t i = 0; i < ns.size(); ++i) ns[i] = schedule.duration_ns() * fraction(i, ns.size() - 1);
  const auto& occupancy = frame.launch().begin.occupancy;
  const std::uint64_t room = occupancy ? std::uint64_t{occupancy->blocks_per_sm} * frame.device().sm_count : 0;
  caption(frame.canvas, area.cut_top(size::kTextRow), "Blocks running", room != 0 ? "room for " + grouped(room) : "");
  time_plot(frame.canvas, area,
            {ns, running, frame.device().simulated ? "end" : frame.time_text(ns.back()), frame.navigator.time(),
             static_cast<double>(room)},
            frame.theme.accent);
}

void draw_rising_plot(const Frame& frame, Rect area) {
  const CounterHistory& history = frame.navigator.history();
  draw_title(frame, area.cut_top(size::kTextRow + kNoteHeight), "Memory requests so far",
             frame.device().simulated ? "simulated, against this computer's own clock"
                                      : "read while the kernel runs, slowed by its probes");
  time_plot(frame.canvas, area, {history.ns, history.requests, fmt::format("{:.2f} s", history.ns.back() / 1e9)},
            frame.theme.accent);
}

}  // namespace

void Timeline::draw_sms(const Frame& frame, Rect area) {
  const Navigator& navigator = frame.navigator;
  const Rect title = area.cut_top(size::kTextRow + kNoteHeight);
  area.cut_top(size::kLine);
  sms_.update(navigator.selected_sm().value_or(0), SmTimelineLayout::rows_in(navigator, area), frame.device().sm_count,
              frame.canvas.pointer(area).wheel);
  const SmTimelineLayout layout = SmTimelineLayout::of(navigator, sms_, area, frame.canvas.metrics());
  draw_title(frame, title, "Blocks on each SM",
             (frame.device().simulated ? "simulated: their order, not their speed"
                                       : "measured in a replay that only notes starts and ends") +
                 page_note(layout.page));
  paint(frame, layout);
  answer(frame, respond(layout, navigator, frame.canvas.mouse()));
}

void Timeline::draw_warps(const Frame& frame, Rect area) {
  const TracedBlock& block = *frame.navigator.block();
  Rect modes = area.cut_top(size::kControl);
  area.cut_top(size::kGap);
  const Rect title = area.cut_top(2 * size::kTextRow + kNoteHeight);
  constexpr std::array kModes{"Follow one warp", "All warps"};
  const std::size_t mode = frame.navigator.interleaves() ? 1 : 0;
  if (choices(frame.canvas, modes.cut_left(choices_width(frame.canvas, kModes)), kModes, mode) != mode)
    frame.ask(action::ToggleInterleaving{});
  area.cut_top(size::kLine);
  warps_.update(frame.selection().warp, WarpTimelineLayout::rows_in(frame.navigator, area), block.trace().warps.size(),
                frame.canvas.pointer(area).wheel);
  const WarpTimelineLayout layout = WarpTimelineLayout::of(frame.navigator, warps_, area, frame.canvas.metrics());
  const auto cycles = static_cast<std::uint64_t>(block.order().duration());
  draw_title(frame, title, "Events of each warp",
             fmt::format("{}{}{}{}",
                         frame.device().simulated ? "simulated: their order, not their speed"
                                                  : counted(cycles, "cycle") + ", slowed by tracing",
                         block.order().barrier_releases().empty() ? "" : " · thin: waits at a barrier",
                         block.capped() ? " · capped: the warps ran on" : "", page_note(layout.page)));
  paint(frame, layout);
  answer(frame, respond(layout, frame.navigator, frame.canvas.mouse()));
}

void Timeline::draw(const Frame& frame, Rect area) {
  const Navigator& navigator = frame.navigator;
  if (navigator.duration() == 0) {
    if (navigator.schedule() == nullptr && navigator.history().ns.size() > 1) {
      draw_rising_plot(frame, area.cut_top(2 * kPlotHeight));
    } else {
      frame.canvas.text(area, navigator.inside_block() ? "No trace to play" : "No schedule to play", font::kSmall,
                        frame.theme.faint, Align::Center);
    }
  } else if (navigator.inside_block()) {
    draw_warps(frame, area);
  } else {
    draw_running_plot(frame, area.cut_bottom(kPlotHeight));
    area.cut_bottom(size::kPad);
    draw_sms(frame, area);
  }
}

}  // namespace wg::viz
