#include "viz/views/block/block_view.h"

#include <fmt/format.h>

#include <cmath>

#include "core/explain/wording.h"
#include "viz/views/block/event_pictures.h"
#include "viz/views/block/share_picture.h"
#include "viz/widgets/controls.h"

namespace wg::viz {
namespace {

constexpr float kStripHeight = 34;
constexpr float kKeysWidth = 385;
constexpr float kCurveBand = 76;
constexpr float kWideCurveBand = 140;
constexpr float kSharesHeight = 166;
constexpr double kPulsesPerSecond = 1.1;

void draw_lanes(const EventStage& stage) {
  const Frame& frame = stage.frame;
  const TraceEvent& event = *stage.event.event;
  const LaneMask bad = faulting_lanes(*stage.event.site, event);
  for (std::uint32_t lane = 0; lane < kWarpSize; ++lane) {
    const Rect cell = stage.lane(lane);
    if (frame.selection().warp * kWarpSize + lane >= frame.launch().begin.block.volume()) {
      frame.canvas.hatch(cell, frame.theme.half(frame.theme.waste), size::kCellRadius);
      continue;
    }
    const bool active = has_lane(event.mask(), lane);
    if (active) {
      frame.canvas.fill(cell, has_lane(bad, lane) ? frame.theme.error : frame.theme.of(event.space()),
                        size::kCellRadius);
    } else {
      frame.canvas.outline(cell, frame.theme.waiting, size::kCellRadius, size::kHair);
    }
    cell_label(frame.canvas, cell, has_lane(bad, lane) ? "×" : std::to_string(lane),
               active ? frame.theme.on_color : frame.theme.faint);
    if (frame.canvas.pointer(cell).clicked) frame.ask(action::SelectThread{frame.selection().warp, lane});
  }
  selection_ring(frame.canvas, stage.lane(frame.selection().lane), frame.theme.selection);
}

}  // namespace

void EventStage::link(std::uint32_t index, Point to, Color color, bool active) const {
  const bool selected = index == frame.selection().lane;
  const bool inward = event.site->kind == SiteKind::Load;
  const Point from = lane(index).bottom_center();
  std::optional<float> pulse;
  if (active && frame.navigator.animating()) {
    pulse = static_cast<float>(std::fmod(frame.navigator.played_seconds() * kPulsesPerSecond, 1.25));
  }
  frame.canvas.curve(inward ? to : from, inward ? from : to, selected ? frame.theme.selection : color.faded(0.75F),
                     selected ? size::kLine : 2, pulse);
}

Color event_color(const Frame& frame, EventId id) {
  const TracedBlock& block = *frame.navigator.block();
  if (faulting_lanes(block.site(id), block.event(id)) != 0) return frame.theme.error;
  return block.wastes(id) ? frame.theme.waste : frame.theme.of(block.event(id).space());
}

void draw_warp_strip(const Frame& frame, Rect& area) {
  Canvas& canvas = frame.canvas;
  const Theme& theme = frame.theme;
  const TracedBlock& block = *frame.navigator.block();
  const auto warps = static_cast<std::uint32_t>(block.trace().warps.size());
  Rect title = area.cut_top(size::kHeading);
  Rect keys = title.cut_right(kKeysWidth);
  legend(canvas, keys, theme.waiting, "not yet");
  legend(canvas, keys, theme.control, "control");
  legend(canvas, keys, theme.waste, "waste");
  legend(canvas, keys, theme.finished, "done");
  heading(canvas, title, "Block " + position_text(frame.launch().begin.grid, frame.selection().block),
          counted(warps, "warp") + ", by what each does");
  area.cut_top(size::kLine);
  const Rect strip = area.cut_top(kStripHeight);
  const double now = frame.navigator.time();
  for (std::uint32_t warp = 0; warp < warps; ++warp) {
    const Rect cell = strip.column(warp, std::max(warps, kWarpSize / 2), size::kLine);
    const std::optional<EventId> id = block.order().event_at(warp, now);
    const WarpState state = block.order().state_at(warp, now);
    const bool done = state == WarpState::Done;
    const bool busy = state == WarpState::Running || (state == WarpState::NotStarted && warp == frame.selection().warp);
    const Color idle = done ? theme.finished : theme.waiting;
    canvas.fill(cell, busy ? event_color(frame, *id) : idle, size::kCellRadius);
    cell_label(canvas, cell, std::to_string(warp), busy ? theme.on_color : theme.text);
    if (canvas.pointer(cell).clicked) frame.ask(action::SelectThread{warp, frame.selection().lane});
  }
  selection_ring(canvas, strip.column(frame.selection().warp, std::max(warps, kWarpSize / 2), size::kLine),
                 theme.selection);
}

void draw_block_view(const Frame& frame, Rect area, SharePicture& shares) {
  draw_warp_strip(frame, area);
  area.cut_top(size::kGap);
  // The strip of an open finding has their room.
  if (!frame.navigator.block()->shares().empty() && frame.navigator.findings().opened() == nullptr)
    shares.draw(frame, area.cut_bottom(kSharesHeight));
  area.cut_bottom(size::kGap);
  draw_warp_event(frame, area);
}

void draw_warp_event(const Frame& frame, Rect area) {
  const EventDetail* event = frame.navigator.event();
  heading(frame.canvas, area, fmt::format("Warp {}", frame.selection().warp),
          event != nullptr ? event->story.action : "did nothing that is traced");
  if (event == nullptr) return;
  area.cut_top(size::kLine);
  const Rect lanes = area.cut_top(kStripHeight);
  const Space space = event->event->space();
  const bool queues = space == Space::Global && lanes_take_turns(*event);
  const bool tall_picture = queues || event->site->kind == SiteKind::Barrier || space == Space::Shared ||
                            event->sectors.size() > kMaxLyingSectors;
  area.cut_top(tall_picture ? kCurveBand : kWideCurveBand);
  const EventStage stage{frame, *event, lanes, area};
  if (queues) {
    draw_atomic_picture(stage);
  } else if (space == Space::Shared) {
    draw_bank_picture(stage);
  } else if (space == Space::Global || space == Space::Local) {
    draw_sector_picture(stage);
  } else {
    draw_control_picture(stage);
  }
  draw_lanes(stage);
}

}  // namespace wg::viz
