#include "viz/model/panels/timeline_layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/analysis/races/moments.h"
#include "core/explain/wording.h"

namespace wg::viz {
namespace {

constexpr float kTrackLabelWidth = 92;
constexpr float kTrackHeight = 26;
/// The selected warp's row is taller, to hold the names of its events.
constexpr float kSelectedRowExtra = 9;
constexpr float kMinSlotHeight = 4;

Rect with_gap(Rect bar) {
  if (bar.w > 2 * size::kLine) bar.cut_right(size::kHair);
  return bar;
}

void add_seek(Response& response, const TimePage& page, const Mouse& mouse) {
  const Pointer pointer = mouse.over(page.area());
  if (pointer.dragging) response.actions.emplace_back(action::Seek{page.time_at(pointer.position.x)});
}

void place_events(WarpTimelineLayout::Row& row, const Navigator& navigator, const TimePage& page, float pixel) {
  const TracedBlock& block = *navigator.block();
  const std::span<const Span> spans = block.order().spans(row.warp);
  const std::optional<EventId> first = block.order().event_at(row.warp, page.start());
  const bool selected = row.warp == navigator.selection().warp;
  const bool simulated = navigator.recording().device()->simulated;
  const double end = page.end();
  std::optional<float> skipped_from;
  for (std::size_t i = first ? first->index : 0; i < spans.size() && spans[i].start < end; ++i) {
    // How long an exit is drawn is arbitrary, and an axis that is not to scale would stretch it.
    const bool is_brief = !selected && simulated && i + 1 == spans.size();
    Rect bar = with_gap(page.place(row.track, is_brief ? Span{spans[i].start, spans[i].start + 1} : spans[i]));
    // A warp can have far more events on the page than the followed one, by which the page is sized.
    // So those under a pixel wide are left to the next, which covers their room too.
    bar.cut_left(skipped_from.value_or(bar.x) - bar.x);
    const bool is_skipped = !selected && bar.w < pixel && i + 1 < spans.size() &&
                            faulting_lanes(block.site({row.warp, i}), block.event({row.warp, i})) == 0;
    skipped_from = is_skipped ? std::optional(bar.x) : std::nullopt;
    if (!is_skipped) row.bars.push_back({bar, i});
  }
  if (block.trace().warps[row.warp].capped && !spans.empty())
    row.untraced = page.place(row.track, {spans.back().end, end});
}

TimePage warp_page(const Navigator& navigator, Rect area) {
  // A simulation runs one warp at a time, so on an even axis each warp's events would be slivers.
  const bool serial = navigator.recording().device()->simulated;
  const bool by_events = serial && !navigator.interleaves();
  const EventOrder& order = navigator.block()->order();
  const std::uint32_t warp = navigator.selection().warp;
  return {area, by_events ? event_knots(order, warp) : std::vector{0.0, order.duration()},
          serial && !by_events ? order.interleaved().size() : order.spans(warp).size(), navigator.time()};
}

}  // namespace

void RowWindow::update(std::uint32_t selected, std::uint32_t shown, std::uint32_t total, float wheel) {
  std::int64_t top = first - std::lround(wheel);
  const bool in_sight = selected >= first && selected < first + shown;
  if (std::exchange(followed, selected) != selected && !in_sight) top = std::int64_t{selected} - (shown - 1) / 2;
  first = static_cast<std::uint32_t>(std::clamp<std::int64_t>(top, 0, total - shown));
  count = shown;
}

std::uint32_t SmTimelineLayout::rows_in(const Navigator& navigator, Rect area) {
  const float least = std::max(size::kControl, navigator.schedule()->slots_per_sm() * kMinSlotHeight + size::kTight);
  return std::clamp(static_cast<std::uint32_t>(area.h / least), 1U, navigator.recording().device()->sm_count);
}

SmTimelineLayout SmTimelineLayout::of(const Navigator& navigator, const RowWindow& window, Rect area,
                                      const ScreenMetrics& metrics) {
  const ScheduleIndex& schedule = *navigator.schedule();
  const std::uint32_t slots = schedule.slots_per_sm();
  const Rect labels = area.cut_left(kTrackLabelWidth);
  SmTimelineLayout layout{TimePage(area, {0, schedule.duration_ns()}, schedule.waves(), navigator.time())};
  const Span page{layout.page.start(), layout.page.end()};
  for (std::uint32_t i = 0; i < window.count; ++i) {
    Row& row = layout.rows.emplace_back(window.first + i, labels.row(i, window.count, size::kTight),
                                        area.row(i, window.count, size::kTight));
    for (std::uint32_t slot = 0; slot < slots; ++slot) {
      const Rect track = row.band.row(slot, slots, metrics.pixel);
      for (const std::uint32_t block : schedule.blocks_from(row.sm, slot, page.start)) {
        const Span span{schedule.start_ns(block), schedule.end_ns(block)};
        if (span.start >= page.end) break;
        row.bars.push_back({with_gap(layout.page.place(track, span)), block});
      }
    }
  }
  return layout;
}

std::optional<std::uint32_t> SmTimelineLayout::block_at(Point point) const {
  const auto row = index_at(point, rows.size(), [this](std::uint32_t i) { return rows[i].band; });
  if (!row) return std::nullopt;
  const std::vector<Bar>& bars = rows[*row].bars;
  const auto bar = index_at(point, bars.size(), [&](std::uint32_t i) { return bars[i].rect; });
  return bar ? std::optional(bars[*bar].block) : std::nullopt;
}

Response respond(const SmTimelineLayout& layout, const Navigator& navigator, const Mouse& mouse) {
  Response response;
  if (const auto block = mouse.point() ? layout.block_at(*mouse.point()) : std::nullopt) {
    const double length = navigator.schedule()->end_ns(*block) - navigator.schedule()->start_ns(*block);
    response = Response::of(fmt::format("Block {}, {}", position_text(navigator.launch()->begin.grid, *block),
                                        schedule_time_text(*navigator.recording().device(), length)),
                            mouse.double_clicked, action::SelectBlock{*block});
  }
  add_seek(response, layout.page, mouse);
  return response;
}

std::uint32_t WarpTimelineLayout::rows_in(const Navigator& navigator, Rect area) {
  return std::min(static_cast<std::uint32_t>(navigator.block()->trace().warps.size()),
                  static_cast<std::uint32_t>((area.h - kSelectedRowExtra) / kTrackHeight));
}

WarpTimelineLayout WarpTimelineLayout::of(const Navigator& navigator, const RowWindow& window, Rect area,
                                          const ScreenMetrics& metrics) {
  area.h = std::min(area.h, window.count * size::kHeading);
  const Rect labels = area.cut_left(kTrackLabelWidth);
  WarpTimelineLayout layout{warp_page(navigator, area)};
  const TimePage& page = layout.page;
  Rect rest = area;
  for (std::uint32_t warp = window.first; warp < window.first + window.count; ++warp) {
    const float extra = warp == navigator.selection().warp ? kSelectedRowExtra : 0;
    const Rect track = rest.cut_top((area.h - kSelectedRowExtra) / window.count + extra);
    place_events(layout.rows.emplace_back(warp, Rect{labels.x, track.y, labels.w, track.h}, track), navigator, page,
                 metrics.pixel);
  }
  const std::vector<double>& releases = navigator.block()->order().barrier_releases();
  for (auto release = std::ranges::lower_bound(releases, page.start());
       release != releases.end() && *release < page.end(); ++release) {
    layout.barriers.push_back(page.place(area, {*release, *release}).centered(size::kHair, area.h));
  }
  return layout;
}

std::optional<EventId> WarpTimelineLayout::event_at(Point point) const {
  const auto index = index_at(point, rows.size(), [this](std::uint32_t i) { return rows[i].track; });
  if (!index) return std::nullopt;
  const Row& row = rows[*index];
  const auto bar = index_at(point, row.bars.size(), [&](std::uint32_t i) { return row.bars[i].rect; });
  return bar ? std::optional(EventId{row.warp, row.bars[*bar].event}) : std::nullopt;
}

Response respond(const WarpTimelineLayout& layout, const Navigator& navigator, const Mouse& mouse) {
  Response response;
  if (const auto id = mouse.point() ? layout.event_at(*mouse.point()) : std::nullopt) {
    const Site& site = navigator.block()->site(*id);
    response.tooltip = fmt::format("Warp {}: {}, line {}", id->warp, navigator.block()->name(*id), site.line);
  }
  for (const WarpTimelineLayout::Row& row : layout.rows) {
    if (mouse.over(row.label).clicked)
      response.actions.emplace_back(action::SelectThread{row.warp, navigator.selection().lane});
  }
  add_seek(response, layout.page, mouse);
  return response;
}

}  // namespace wg::viz
