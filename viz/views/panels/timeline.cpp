#include "viz/views/panels/timeline.h"

#include <fmt/format.h>

#include <array>
#include <cmath>

#include "core/analysis/races/moments.h"
#include "core/explain/wording.h"
#include "viz/model/panels/time_page.h"
#include "viz/views/block/block_view.h"
#include "viz/views/panels/transport.h"
#include "viz/widgets/controls.h"
#include "viz/widgets/plot.h"

namespace wg::viz {
namespace {

constexpr float kLabelWidth = 78;
constexpr float kTrackHeight = 17;
/// The selected warp's row is taller, to hold the names of its events.
constexpr float kSelectedRowExtra = 9;
constexpr float kMinSlotHeight = 4;

std::string page_note(const TimePage& page) {
  return page.count() == 1 ? "" : fmt::format(" · part {} of {}", page.number() + 1, page.count());
}

Rect with_gap(Rect bar) {
  if (bar.w > 2 * size::kLine) bar.cut_right(size::kHair);
  return bar;
}

void draw_cursor(const Frame& frame, const TimePage& page) {
  const double now = frame.navigator.time();
  frame.canvas.fill(page.place(page.area(), {now, now}).inset(-size::kHair, -size::kLine), frame.theme.selection);
  const Pointer pointer = frame.canvas.pointer(page.area());
  if (pointer.dragging) frame.ask(action::Seek{page.time_at(pointer.position.x)});
}

void draw_slot(const Frame& frame, const TimePage& page, Rect row, std::uint32_t sm, std::uint32_t slot) {
  const ScheduleIndex& schedule = *frame.navigator.schedule();
  const double now = frame.navigator.time();
  for (const std::uint32_t block : schedule.blocks_from(sm, slot, page.start())) {
    const Span span{schedule.start_ns(block), schedule.end_ns(block)};
    if (span.start >= page.end()) break;
    const Rect bar = with_gap(page.place(row, span));
    Color color = now < span.start ? frame.theme.waiting : frame.theme.finished;
    if (now >= span.start && now < span.end) color = frame.theme.running.toward(frame.theme.odd_warp, 0.4F);
    frame.canvas.fill(bar, block == frame.selection().block ? frame.theme.accent : color, size::kCellRadius);
    if (!frame.canvas.pointer(bar).hovered) continue;
    frame.canvas.set_tooltip(fmt::format("Block {}, {}", position_text(frame.launch().begin.grid, block),
                                         frame.time_text(span.end - span.start)));
    if (frame.canvas.pointer(bar).double_clicked) frame.ask(action::SelectBlock{block});
  }
}

/// Where "global load" has no room, "load" may.
void label_event(const Frame& frame, Rect bar, std::string_view name) {
  if (frame.canvas.text_width(name, font::kTiny) > bar.w) name.remove_prefix(name.find(' ') + 1);
  cell_label(frame.canvas, bar, name, frame.theme.on_color);
}

void draw_warp_row(const Frame& frame, const TimePage& page, Rect row, std::uint32_t warp) {
  const TracedBlock& block = *frame.navigator.block();
  const std::span<const Span> spans = block.order().spans(warp);
  const std::optional<EventId> first = block.order().event_at(warp, page.start());
  std::optional<float> skipped_from;
  for (std::size_t i = first ? first->index : 0; i < spans.size() && spans[i].start < page.end(); ++i) {
    const bool selected = warp == frame.selection().warp;
    // How long an exit is drawn is arbitrary, and an axis that is not to scale would stretch it.
    const bool is_brief = !selected && frame.device().simulated && i + 1 == spans.size();
    Rect bar = with_gap(page.place(row, is_brief ? Span{spans[i].start, spans[i].start + 1} : spans[i]));
    // A warp can have far more events on the page than the followed one, by which the page is sized.
    // So those under a pixel wide are left to the next, which covers their room too.
    bar.cut_left(skipped_from.value_or(bar.x) - bar.x);
    const bool is_skipped = !selected && bar.w < frame.canvas.pixel() && i + 1 < spans.size() &&
                            faulting_lanes(block.site({warp, i}), block.event({warp, i})) == 0;
    skipped_from = is_skipped ? std::optional(bar.x) : std::nullopt;
    if (is_skipped) continue;
    const bool waits = block.site({warp, i}).kind == SiteKind::Barrier;
    const Color color = event_color(frame, {warp, i});
    frame.canvas.fill(waits ? bar.centered(bar.w, size::kLine) : bar.inset(0, 1),
                      selected ? color : frame.theme.half(color), size::kCellRadius);
    if (selected && !waits) label_event(frame, bar, event_name(block.site({warp, i}), block.event({warp, i})));
    if (frame.canvas.pointer(bar).hovered) {
      frame.canvas.set_tooltip(fmt::format("Warp {}: {}, line {}", warp,
                                           event_name(block.site({warp, i}), block.event({warp, i})),
                                           block.site({warp, i}).line));
    }
  }
  if (block.trace().warps[warp].capped && !spans.empty()) {
    frame.canvas.hatch(page.place(row, {spans.back().end, page.end()}), frame.theme.waiting);
  }
}

void draw_running_plot(const Frame& frame, Rect area) {
  const ScheduleIndex& schedule = *frame.navigator.schedule();
  const std::vector<double>& running = schedule.running_curve();
  std::vector<double> ns(running.size());
  for (std::size_t i = 0; i < ns.size(); ++i) ns[i] = schedule.duration_ns() * fraction(i, ns.size() - 1);
  const auto& occupancy = frame.launch().begin.occupancy;
  const std::uint64_t room = occupancy ? std::uint64_t{occupancy->blocks_per_sm} * frame.device().sm_count : 0;
  caption(frame.canvas, area.cut_top(size::kTextRow), "Blocks running", room != 0 ? "room for " + grouped(room) : "");
  time_plot(frame.canvas, "##running", area,
            {ns, running, frame.device().simulated ? "end" : frame.time_text(ns.back()), frame.navigator.time(),
             static_cast<double>(room)},
            frame.theme.accent);
}

void draw_rising_plot(const Frame& frame, Rect area) {
  const CounterHistory& history = frame.navigator.history();
  caption(frame.canvas, area.cut_top(size::kTextRow), "Memory requests so far",
          frame.device().simulated ? "simulated, against this computer's own clock"
                                   : "read while the kernel runs, slowed by its probes");
  time_plot(frame.canvas, "##requests", area,
            {history.ns, history.requests, fmt::format("{:.2f} s", history.ns.back() / 1e9)}, frame.theme.accent);
}

}  // namespace

void Timeline::RowWindow::update(std::uint32_t selected, std::uint32_t shown, std::uint32_t total, float wheel) {
  std::int64_t top = first - std::lround(wheel);
  const bool in_sight = selected >= first && selected < first + shown;
  if (std::exchange(followed, selected) != selected && !in_sight) top = std::int64_t{selected} - (shown - 1) / 2;
  first = static_cast<std::uint32_t>(std::clamp<std::int64_t>(top, 0, total - shown));
}

void Timeline::draw_sms(const Frame& frame, Rect area) {
  const ScheduleIndex& schedule = *frame.navigator.schedule();
  const Rect title = area.cut_top(size::kTextRow);
  area.cut_top(size::kLine);
  const std::uint32_t slots = schedule.slots_per_sm();
  const std::uint32_t total = frame.device().sm_count;
  const float least = std::max(size::kTextRow, slots * kMinSlotHeight + size::kTight);
  const std::uint32_t shown = std::clamp(static_cast<std::uint32_t>(area.h / least), 1U, total);
  const std::optional<std::uint32_t> selected = frame.navigator.selected_sm();
  sms_.update(selected.value_or(0), shown, total, frame.canvas.pointer(area).wheel);
  const Rect labels = area.cut_left(kLabelWidth);
  const TimePage page(area, {0, schedule.duration_ns()}, schedule.waves(), frame.navigator.time());
  caption(frame.canvas, title, "Blocks on each SM",
          (frame.device().simulated ? "simulated: their order, not their speed"
                                    : "measured in a replay that only notes starts and ends") +
              page_note(page));
  for (std::uint32_t i = 0; i < shown; ++i) {
    const std::uint32_t sm = sms_.first + i;
    const Rect band = area.row(i, shown, size::kTight);
    frame.canvas.text(labels.row(i, shown, size::kTight), fmt::format("SM {}", sm), font::kSmall,
                      sm == selected ? frame.theme.accent : frame.theme.muted);
    frame.canvas.fill(band, frame.theme.background, size::kCellRadius);
    for (std::uint32_t slot = 0; slot < slots; ++slot)
      draw_slot(frame, page, band.row(slot, slots, frame.canvas.pixel()), sm, slot);
  }
  draw_cursor(frame, page);
}

void Timeline::draw_warps(const Frame& frame, Rect area) {
  const TracedBlock& block = *frame.navigator.block();
  Rect title = area.cut_top(size::kTextRow);
  constexpr std::array kModes{"Follow one warp", "All warps"};
  const std::size_t mode = frame.navigator.interleaves() ? 1 : 0;
  if (choices(frame.canvas, title.cut_right(choices_width(frame.canvas, kModes)).inset(0, 1), kModes, mode) != mode)
    frame.ask(action::ToggleInterleaving{});
  area.cut_top(size::kLine);
  const auto total = static_cast<std::uint32_t>(block.trace().warps.size());
  const std::uint32_t shown = std::min(total, static_cast<std::uint32_t>((area.h - kSelectedRowExtra) / kTrackHeight));
  warps_.update(frame.selection().warp, shown, total, frame.canvas.pointer(area).wheel);
  area.h = std::min(area.h, shown * size::kHeading);
  const Rect labels = area.cut_left(kLabelWidth);
  // A simulation runs one warp at a time, so on an even axis each warp's events would be slivers.
  const bool serial = frame.device().simulated;
  const bool by_events = serial && !frame.navigator.interleaves();
  const EventOrder& order = block.order();
  const TimePage page(area, by_events ? event_knots(order, frame.selection().warp) : std::vector{0.0, order.duration()},
                      serial && !by_events ? order.interleaved().size() : order.spans(frame.selection().warp).size(),
                      frame.navigator.time());
  const auto cycles = static_cast<std::uint64_t>(order.duration());
  caption(frame.canvas, title, "Events of each warp",
          fmt::format("{}{}{}{}",
                      frame.device().simulated ? "simulated: their order, not their speed"
                                               : counted(cycles, "cycle") + ", slowed by tracing",
                      block.order().barrier_releases().empty() ? "" : " · thin: waits at a barrier",
                      block.capped() ? " · capped: the warps ran on" : "", page_note(page)));
  Rect rows = area;
  for (std::uint32_t warp = warps_.first; warp < warps_.first + shown; ++warp) {
    const bool selected = warp == frame.selection().warp;
    const Rect row = rows.cut_top((area.h - kSelectedRowExtra) / shown + (selected ? kSelectedRowExtra : 0));
    const Rect label{labels.x, row.y, labels.w, row.h};
    frame.canvas.text(label, fmt::format("warp {}", warp), selected ? font::kSmall : font::kTiny,
                      selected ? frame.theme.text : frame.theme.muted);
    if (frame.canvas.pointer(label).clicked) frame.ask(action::SelectThread{warp, frame.selection().lane});
    draw_warp_row(frame, page, row, warp);
  }
  const std::vector<double>& releases = order.barrier_releases();
  for (auto release = std::ranges::lower_bound(releases, page.start());
       release != releases.end() && *release < page.end(); ++release) {
    frame.canvas.fill(page.place(area, {*release, *release}).centered(size::kHair, area.h), frame.theme.control);
  }
  draw_cursor(frame, page);
}

void Timeline::draw(const Frame& frame, Rect area, float side_width) {
  const Navigator& navigator = frame.navigator;
  area = panel(frame.canvas, area);
  draw_transport(frame, area.cut_top(size::kControl));
  area.cut_top(size::kTight);
  if (navigator.duration() == 0) {
    if (navigator.schedule() == nullptr && navigator.history().ns.size() > 1) {
      draw_rising_plot(frame, area);
    } else {
      frame.canvas.text(area, navigator.inside_block() ? "No trace to play" : "No schedule to play", font::kSmall,
                        frame.theme.faint, Align::Center);
    }
  } else if (navigator.inside_block()) {
    draw_warps(frame, area);
  } else {
    draw_running_plot(frame, area.cut_right(side_width - 2 * size::kPad));
    area.cut_right(2 * size::kPad);
    draw_sms(frame, area);
  }
}

}  // namespace wg::viz
