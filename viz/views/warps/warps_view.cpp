#include "viz/views/warps/warps_view.h"

#include <fmt/format.h>

#include "viz/model/cell_layout.h"
#include "viz/views/block/block_view.h"
#include "viz/widgets/controls.h"

namespace wg::viz {
namespace {

constexpr float kStageLabelWidth = 142;
constexpr float kStageNoteWidth = 205;
constexpr float kStageHeight = 29;
constexpr float kMaxStageHeight = 56;
constexpr std::size_t kMaxStages = 10;
constexpr float kEventLabelWidth = 180;
constexpr float kEventNoteWidth = 96;
constexpr float kEventHeight = 29;
constexpr float kMaxEventHeight = 46;

/// The first of `shown` rows out of `total`, with `current` about in the middle.
std::size_t first_row(std::size_t current, std::size_t shown, std::size_t total) {
  return std::min(current - std::min(current, shown / 2), total - shown);
}

void draw_stage(const Frame& frame, std::size_t index, bool is_current, Rect row) {
  Canvas& canvas = frame.canvas;
  const Theme& theme = frame.theme;
  const EventOrder& order = frame.navigator.block()->order();
  const Stage& stage = order.stages()[index];
  const Dim3 block = frame.launch().begin.block;
  const std::uint32_t warps = warps_in(block);
  if (is_current) canvas.fill(row.inset(-size::kTight, 0), theme.highlight, size::kCellRadius);
  if (canvas.pointer(row).clicked)
    frame.ask(
        action::Seek{index < order.barrier_releases().size() ? order.barrier_releases()[index] : order.duration()});
  canvas.text(row.cut_left(kStageLabelWidth), index == 0 ? "at the start" : fmt::format("after barrier {}", index),
              font::kTiny, is_current ? theme.text : theme.muted);
  canvas.text(row.cut_right(kStageNoteWidth),
              fmt::format("{} in {}", counted(stage.active_threads(), "lane"), counted(stage.active_warps(), "warp")),
              font::kSmall, theme.text, Align::Right);
  const std::uint32_t rows = warps <= 4 ? 1 : warps <= 12 ? 2 : 4;
  const std::uint32_t columns = kWarpSize / rows;
  for (std::uint32_t warp = 0; warp < warps; ++warp) {
    const Rect tile = row.inset(0, size::kLine).column(warp, warps, warps > 16 ? 2 : size::kTight);
    const LaneMask lanes = stage.active[warp];
    const auto threads = static_cast<int>(std::min<std::uint64_t>(kWarpSize, block.volume() - warp * kWarpSize));
    canvas.fill(tile, lanes == 0 ? theme.panel : theme.dim(theme.waste));
    for (std::uint32_t lane = 0; lane < kWarpSize; ++lane) {
      if (!has_lane(lanes, lane)) continue;
      canvas.fill(Tiling{columns, rows}.tile(tile, lane, 0),
                  std::popcount(lanes) == threads ? theme.control : theme.waste);
    }
    if (is_current && warp == frame.selection().warp)
      canvas.outline(tile.inset(-size::kLine), theme.selection, size::kCellRadius, 2);
    if (canvas.pointer(tile).hovered) canvas.set_tooltip(fmt::format("Warp {}: {}", warp, lanes_text(lanes)));
    if (canvas.pointer(tile).clicked) frame.ask(action::SelectThread{warp, frame.selection().lane});
  }
}

void draw_stages(const Frame& frame, Rect& area) {
  const EventOrder& order = frame.navigator.block()->order();
  Rect title = area.cut_top(size::kHeading);
  Rect keys = title.cut_right(2 * kStageLabelWidth);
  legend(frame.canvas, keys, frame.theme.control, "whole warp");
  legend(frame.canvas, keys, frame.theme.waste, "part of one");
  heading(frame.canvas, title, "Between barriers", "the lanes of each warp that touch memory");
  const std::size_t current = order.stage_at(frame.navigator.time());
  const std::size_t shown = std::min(order.stages().size(), kMaxStages);
  const std::size_t first = first_row(current, shown, order.stages().size());
  const float height = std::min(kMaxStageHeight, kStageHeight * kMaxStages / static_cast<float>(shown));
  for (std::size_t index = first; index < first + shown; ++index)
    draw_stage(frame, index, index == current, area.cut_top(height));
  area.cut_top(size::kPad);
}

/// What became of the lanes at this event, in a word or two.
std::string lane_note(const TracedBlock& block, EventId id) {
  const TraceEvent& event = block.event(id);
  const LaneMask jumped = event.mask() & event.detail();
  if (block.site(id).kind == SiteKind::Branch && splits(event)) {
    return fmt::format("split {} : {}", std::popcount(event.mask() & ~jumped), std::popcount(jumped));
  }
  const LaneMask before = id.index == 0 ? event.mask() : block.event({id.warp, id.index - 1}).mask();
  return (event.mask() & before) != 0 && (event.mask() & ~before) != 0 ? "rejoin" : lanes_text(event.mask());
}

void draw_event(const Frame& frame, EventId id, LaneMask gone, Rect row) {
  Canvas& canvas = frame.canvas;
  const Theme& theme = frame.theme;
  const TracedBlock& block = *frame.navigator.block();
  const TraceEvent& event = block.event(id);
  const Site& site = block.site(id);
  const std::size_t current = frame.navigator.event()->id.index;
  const bool is_past = id.index <= current;
  if (id.index == current) canvas.fill(row.inset(-size::kTight, 0), theme.highlight, size::kCellRadius);
  const Pointer pointer = canvas.pointer(row);
  Rect label = row.cut_left(kEventLabelWidth);
  canvas.text(label.cut_left(size::kControl), site.file >= 0 ? std::to_string(site.line) : "", font::kTiny,
              theme.muted);
  canvas.text(label, event_name(site, event), font::kSmall, is_past ? theme.text : theme.muted);
  const std::string note = lane_note(block, id);
  const bool splits = note.starts_with("split");
  canvas.text(row.cut_right(kEventNoteWidth), note, font::kTiny,
              splits             ? theme.waste
              : note == "rejoin" ? theme.good
                                 : theme.muted,
              Align::Right);
  row.cut_right(size::kTight);

  const auto shade = [&](Color color) { return is_past ? color : theme.half(color); };
  if (site.kind == SiteKind::Barrier) canvas.fill(row.centered(row.w, size::kRadius), shade(theme.control));
  std::uint32_t clicked_lane = frame.selection().lane;
  for (std::uint32_t lane = 0; lane < kWarpSize; ++lane) {
    const Rect slot = row.column(lane, kWarpSize, size::kLine);
    if (has_lane(gone, lane)) continue;
    if (canvas.pointer(slot).hovered) clicked_lane = lane;
    const bool selected = lane == frame.selection().lane;
    canvas.fill(slot.centered(2, slot.h), selected ? theme.selection : theme.waiting);
    if (!has_lane(event.mask(), lane) || site.kind == SiteKind::Barrier) continue;
    const Rect cell = slot.inset(0, size::kLine);
    if (splits && has_lane(event.detail(), lane)) {
      canvas.fill(cell, theme.background);
      canvas.hatch(cell, shade(theme.waste), size::kCellRadius);
    } else {
      canvas.fill(cell, shade(has_lane(faulting_lanes(site, event), lane) ? theme.error : theme.of(event.space())),
                  size::kCellRadius);
    }
  }
  if (pointer.clicked) frame.ask(action::GoToEvent{id, clicked_lane});
}

void draw_lane_flow(const Frame& frame, Rect area) {
  const TracedBlock& block = *frame.navigator.block();
  const std::uint32_t warp = frame.selection().warp;
  Rect title = area.cut_top(size::kHeading);
  Rect keys = title.cut_right(kStageLabelWidth);
  legend(frame.canvas, keys, frame.theme.waste, "jumps", Swatch::Hatched);
  heading(frame.canvas, title, fmt::format("Warp {}", warp),
          "events with their source lines; a column for each lane, thin while it is idle");
  if (frame.navigator.event() == nullptr) return;
  const std::size_t total = block.order().spans(warp).size();
  const std::size_t shown = std::min(total, static_cast<std::size_t>(area.h / kEventHeight));
  const std::size_t first = first_row(frame.navigator.event()->id.index, shown, total);
  const float height = std::min(kMaxEventHeight, area.h / static_cast<float>(shown));
  const std::uint64_t threads = frame.launch().begin.block.volume() - warp * kWarpSize;
  LaneMask gone = threads >= kWarpSize ? 0 : ~0U << threads;
  for (std::size_t index = 0; index < first + shown; ++index) {
    if (index >= first) draw_event(frame, {warp, index}, gone, area.cut_top(height));
    if (block.site({warp, index}).kind == SiteKind::Exit) gone |= block.event({warp, index}).mask();
  }
}

}  // namespace

void draw_warps_view(const Frame& frame, Rect area) {
  if (frame.navigator.block()->order().stages().size() > 1) {
    draw_stages(frame, area);
  } else {
    draw_warp_strip(frame, area);
    area.cut_top(size::kPad);
  }
  draw_lane_flow(frame, area);
}

}  // namespace wg::viz
