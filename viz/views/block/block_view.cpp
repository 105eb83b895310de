#include "viz/views/block/block_view.h"

#include <fmt/format.h>

#include <cmath>

#include "core/explain/wording.h"
#include "viz/model/block/lane_rows.h"
#include "viz/views/answer.h"
#include "viz/views/block/event_pictures.h"
#include "viz/views/block/share_picture.h"
#include "viz/views/idle_lanes.h"
#include "viz/views/matrix/matrix_picture.h"
#include "viz/widgets/controls.h"

namespace wg::viz {
namespace {

constexpr float kSharesHeight = 176;
constexpr float kWideTitleWidth = 560;
/// Under this, the event has the room of the shares.
constexpr float kLeastHeightWithShares = 620;
constexpr double kLanePulsesPerSecond = 1.1;
/// The share of an event's time in which its wavefronts are served.
constexpr float kServePhase = 0.9F;

void paint(const Frame& frame, const LanesLayout& layout, const EventDetail& detail) {
  const TraceEvent& event = *detail.event;
  const LaneMask bad = faulting_lanes(*detail.site, event);
  for (std::uint32_t lane = 0; lane < kWarpSize; ++lane) {
    const Rect cell = layout.lanes.cell(lane);
    if (lane >= layout.threads) {
      frame.canvas.hatch(cell, frame.theme.half(idle_lane_color(frame.theme, frame.launch().begin)), size::kCellRadius);
      continue;
    }
    const bool active = has_lane(event.mask(), lane);
    if (active) {
      frame.canvas.fill(cell, has_lane(bad, lane) ? frame.theme.error : frame.theme.of(event.space()),
                        size::kCellRadius);
    } else if (detail.site->by_rows) {
      frame.canvas.fill(cell, frame.theme.dim(frame.theme.of(event.space())), size::kCellRadius);
    } else {
      frame.canvas.outline(cell, frame.theme.waiting, size::kCellRadius, size::kHair);
    }
    cell_label(frame.canvas, cell, has_lane(bad, lane) ? "×" : std::to_string(lane),
               active ? frame.theme.on_color : frame.theme.faint);
  }
  selection_ring(frame.canvas, layout.lanes.cell(frame.selection().lane), frame.theme.selection);
}

void paint(const Frame& frame, const WarpStripLayout& layout) {
  Canvas& canvas = frame.canvas;
  const Theme& theme = frame.theme;
  const EventOrder& order = frame.navigator.block()->order();
  Rect keys = layout.keys;
  legend(canvas, keys, theme.waiting, "not yet");
  legend(canvas, keys, theme.control, "control");
  legend(canvas, keys, theme.waste, "waste");
  legend(canvas, keys, theme.finished, "done");
  Rect title = layout.title;
  heading(canvas, title, "Block " + position_text(frame.launch().begin.grid, frame.selection().block),
          counted(layout.warps.count, "warp") + (title.w > kWideTitleWidth ? ", by what each does" : ""));
  const double now = frame.navigator.time();
  for (std::uint32_t warp = 0; warp < layout.warps.count; ++warp) {
    const Rect cell = layout.warps.cell(warp);
    const std::optional<EventId> id = order.event_at(warp, now);
    const WarpState state = order.state_at(warp, now);
    const bool done = state == WarpState::Done;
    const bool busy = state == WarpState::Running || (state == WarpState::NotStarted && warp == frame.selection().warp);
    const Color idle = done ? theme.finished : theme.waiting;
    canvas.fill(cell, busy ? event_color(frame, *id) : idle, size::kCellRadius);
    cell_label(canvas, cell, std::to_string(warp), busy ? theme.on_color : theme.text);
  }
  selection_ring(canvas, layout.warps.cell(frame.selection().warp), theme.selection);
}

void draw_event_picture(const EventStage& stage, EventPicture picture) {
  switch (picture) {
    case EventPicture::Sectors:
      return draw_sector_picture(stage);
    case EventPicture::Banks:
      return draw_bank_picture(stage);
    case EventPicture::Phases:
      return draw_phase_picture(stage);
    case EventPicture::Queues:
      return draw_atomic_picture(stage);
    case EventPicture::Box:
      return draw_box_picture(stage);
    case EventPicture::Barrier:
      return draw_barrier_picture(stage);
    case EventPicture::Shuffle:
      return draw_shuffle_picture(stage);
    case EventPicture::Destinations:
      return draw_destination_picture(stage);
  }
}

}  // namespace

void EventStage::link(std::uint32_t index, Point to, Color color, bool active) const {
  const bool selected = index == frame.selection().lane;
  const bool inward = event.site->kind == SiteKind::Load;
  const Point from = lanes.cell(index).bottom_center();
  std::optional<float> pulse;
  if (active && frame.navigator.animating()) {
    pulse = static_cast<float>(std::fmod(frame.navigator.played_seconds() * kLanePulsesPerSecond, 1.25));
  }
  frame.canvas.curve(inward ? to : from, inward ? from : to, selected ? frame.theme.selection : color.faded(0.75F),
                     selected ? size::kLine : 2, pulse);
}

std::size_t EventStage::wavefronts_served() const {
  return static_cast<std::size_t>(frame.navigator.phase() / kServePhase * static_cast<float>(event.wavefronts.size()));
}

Color event_color(const Frame& frame, EventId id) {
  const TracedBlock& block = *frame.navigator.block();
  if (faulting_lanes(block.site(id), block.event(id)) != 0) return frame.theme.error;
  return block.wastes(id) ? frame.theme.waste : frame.theme.of(block.event(id).space());
}

void draw_warp_strip(const Frame& frame, Rect& area) {
  const WarpStripLayout layout = WarpStripLayout::of(frame.navigator.block()->trace().warps.size(), area);
  paint(frame, layout);
  answer(frame, respond(layout, frame.selection().lane, frame.canvas.mouse()));
}

void draw_block_view(const Frame& frame, Rect area, SharePicture& shares) {
  draw_warp_strip(frame, area);
  area.cut_top(size::kGap);
  if (frame.is_drawer_open && !frame.navigator.block()->shares().empty() && area.h >= kLeastHeightWithShares &&
      frame.navigator.findings().opened() == nullptr)
    shares.draw(frame, area.cut_bottom(kSharesHeight));
  area.cut_bottom(size::kGap);
  heading(frame.canvas, area, fmt::format("Warp {}", frame.selection().warp), "its 32 lanes");
  draw_warp_event(frame, area);
}

void draw_warp_event(const Frame& frame, Rect area) {
  const EventDetail* event = frame.navigator.event();
  if (event == nullptr) return;
  if (event->site->kind == SiteKind::Matrix)
    return draw_matrix_picture(frame, MatrixScene::of(*frame.navigator.block(), event->id), area);
  const LanesLayout layout = LanesLayout::of(*event, frame.launch().begin.block, area);
  draw_event_picture({frame, *event, layout.lanes, layout.area}, layout.picture);
  paint(frame, layout, *event);
  answer(frame, respond(layout, frame.selection().warp, frame.canvas.mouse()));
}

}  // namespace wg::viz
