#include <fmt/format.h>

#include <map>

#include "core/analysis/arrays/elements.h"
#include "core/explain/wording.h"
#include "viz/views/block/event_pictures.h"
#include "viz/widgets/controls.h"

namespace wg::viz {
namespace {

constexpr float kBoxHeight = 104;
constexpr float kMaxBoxWidth = 420;

/// Somewhere that some lanes go together.
struct Destination {
  LaneMask lanes = 0;
  std::string title;
  std::string detail;
  Color color;
};

/// Returns the room that is left below.
Rect draw_destinations(const EventStage& stage, const std::vector<Destination>& destinations) {
  Canvas& canvas = stage.frame.canvas;
  const auto count = static_cast<float>(destinations.size());
  Rect area = stage.area;
  const Rect row = area.cut_top(kBoxHeight).centered(std::min(area.w, count * kMaxBoxWidth), kBoxHeight);
  const auto turn = static_cast<std::size_t>(stage.frame.navigator.phase() * count);
  for (std::size_t i = 0; i < destinations.size(); ++i) {
    const Destination& destination = destinations[i];
    const Rect box = row.column(i, count, std::min(size::kPad, row.w / count / 8));
    canvas.fill(box, stage.frame.theme.dim(destination.color), size::kRadius);
    canvas.outline(box, destination.color, size::kRadius, size::kHair);
    const Rect inside = box.inset(size::kTight, size::kPad);
    if (canvas.text_width(destination.title, font::kTitle) <= inside.w) {
      canvas.text(inside.row(0, 2), destination.title, font::kTitle, stage.frame.theme.text, Align::Center);
      canvas.text(inside.row(1, 2), destination.detail, font::kSmall, stage.frame.theme.muted, Align::Center);
    }
    if (canvas.pointer(box).hovered) canvas.set_tooltip(destination.title + ": " + destination.detail);
    for (std::uint32_t lane = 0; lane < kWarpSize; ++lane) {
      if (!has_lane(destination.lanes, lane)) continue;
      const Rect port =
          box.inset(box.w / 5, 0).column(lane_rank(destination.lanes, lane), std::popcount(destination.lanes));
      stage.link(lane, port.top_center(), destination.color, i == turn);
    }
  }
  area.cut_top(size::kPad);
  return area;
}

void draw_constant(const EventStage& stage) {
  const std::map<std::uint64_t, LaneMask> readers = stage.event.lanes_by_address();
  std::vector<Destination> destinations;
  destinations.reserve(readers.size());
  for (const auto& [address, lanes] : readers) {
    destinations.push_back({lanes, stage.frame.navigator.block()->element(Space::Constant, address), lanes_text(lanes),
                            destinations.empty() ? stage.frame.theme.constant : stage.frame.theme.waste});
  }
  Rect rest = draw_destinations(stage, destinations);
  heading(stage.frame.canvas, rest, "Constant memory", "each box is one address, broadcast to its lanes");
}

void draw_branch(const EventStage& stage) {
  const LaneMask jumped = stage.event.event->mask() & stage.event.event->detail();
  const LaneMask stayed = stage.event.event->mask() & ~jumped;
  const Theme& theme = stage.frame.theme;
  draw_destinations(stage, {{stayed, "Go straight on", lanes_text(stayed), stayed == 0 ? theme.raised : theme.control},
                            {jumped, "Jump", lanes_text(jumped),
                             jumped == 0 ? theme.raised : (stayed == 0 ? theme.control : theme.waste)}});
}

/// Cuts a titled row of warps off the top of `area`.
void draw_warp_group(const Frame& frame, Rect& area, std::string_view title, const std::vector<std::uint32_t>& warps,
                     Color color, std::string_view note = {}) {
  const auto all = static_cast<std::uint32_t>(frame.navigator.block()->trace().warps.size());
  heading(frame.canvas, area, title, fmt::format("{} of {}{}", warps.size(), counted(all, "warp"), note));
  const Rect row = area.cut_top(size::kControl);
  for (std::uint32_t place = 0; place < all; ++place) {
    const Rect cell = row.column(place, std::max(all, kWarpSize / 4), size::kLine);
    if (place >= warps.size()) {
      frame.canvas.outline(cell, frame.theme.waiting, size::kCellRadius, size::kHair);
      continue;
    }
    frame.canvas.fill(cell, warps[place] == frame.selection().warp ? frame.theme.selection : color, size::kCellRadius);
    cell_label(frame.canvas, cell, std::to_string(warps[place]), frame.theme.on_color);
  }
  area.cut_top(size::kGap);
}

/// The warps queue in the order of their arrival, and the gate opens for all of them at once.
void draw_barrier(const EventStage& stage) {
  const Frame& frame = stage.frame;
  const EventOrder& order = frame.navigator.block()->order();
  const std::size_t index = order.stage_of(stage.event.id);
  const auto& arrivals = order.stages()[index].arrivals;
  const double now = std::max(frame.navigator.time(), order.start(stage.event.id));
  std::vector<std::uint32_t> coming;
  std::vector<std::uint32_t> arrived;
  std::uint32_t exited = 0;
  for (std::uint32_t warp = 0; warp < frame.navigator.block()->trace().warps.size(); ++warp) {
    if (arrivals[warp] && *arrivals[warp] <= now) {
      arrived.push_back(warp);
    } else if (order.state_at(warp, now) != WarpState::Done) {
      coming.push_back(warp);
    } else {
      ++exited;
    }
  }
  std::ranges::sort(arrived, {}, [&](std::uint32_t warp) { return arrivals[warp]; });
  const bool is_open = index < order.barrier_releases().size() && now >= order.barrier_releases()[index];

  Rect area = stage.area;
  area.cut_top(-size::kHeading);
  // Only a barrier for a number of threads opens while other warps run.
  draw_warp_group(frame, area, is_open && !coming.empty() ? "Taking no part" : "Still on the way", coming,
                  frame.theme.muted, exited == 0 ? "" : fmt::format("; {} exited, and so not waited for", exited));
  draw_warp_group(frame, area, "Waiting", is_open ? std::vector<std::uint32_t>() : arrived, frame.theme.control);
  area.cut_top(size::kTight);
  const Rect gate = area.cut_top(size::kControl);
  const Color color = is_open ? frame.theme.good : frame.theme.control;
  frame.canvas.outline(gate, color, size::kRadius, is_open ? 2 : gate.h);
  frame.canvas.text(
      gate,
      fmt::format("Barrier {} {}", index + 1,
                  is_open ? "is open: all leave together" : "is shut until every running warp has arrived"),
      font::kTitle, is_open ? color : frame.theme.on_color, Align::Center);
  area.cut_top(size::kTight);
  draw_warp_group(frame, area, "Through", is_open ? arrived : std::vector<std::uint32_t>(), frame.theme.good);
}

void draw_shuffle(const EventStage& stage) {
  const Frame& frame = stage.frame;
  const TraceEvent& event = *stage.event.event;
  Rect area = stage.area;
  area.cut_top(size::kControl * 2);
  const Rect row = area.cut_top(stage.lanes.h);
  for (std::uint32_t lane = 0; lane < kWarpSize; ++lane) {
    const Rect cell = row.column(lane, kWarpSize, size::kLine);
    const bool active = has_lane(event.mask(), lane);
    frame.canvas.fill(cell, active ? frame.theme.control : frame.theme.waiting, size::kCellRadius);
    cell_label(frame.canvas, cell, std::to_string(lane), active ? frame.theme.on_color : frame.theme.faint);
    if (!active) continue;
    const auto source = static_cast<std::uint32_t>(address_of(*stage.event.warp, event, lane) % kWarpSize);
    const bool selected = lane == frame.selection().lane;
    const Color color = source == lane ? frame.theme.faint : frame.theme.accent;
    frame.canvas.curve(stage.lane(source).bottom_center(), cell.top_center(),
                       selected ? frame.theme.selection : color.faded(0.7F), selected ? size::kLine : 2,
                       frame.navigator.phase() * 1.3F);
    frame.canvas.arrow_head(cell.top_center(), selected ? frame.theme.selection : color, size::kGap + size::kLine);
  }
  area.cut_top(size::kGap);
  heading(frame.canvas, area, "The same lanes, after", "each arrow brings a value from the lane that held it");
}

}  // namespace

void draw_control_picture(const EventStage& stage) {
  const SiteKind kind = stage.event.site->kind;
  if (is_access(kind)) {
    draw_constant(stage);
  } else if (kind == SiteKind::Branch) {
    draw_branch(stage);
  } else if (kind == SiteKind::Barrier) {
    draw_barrier(stage);
  } else if (kind == SiteKind::Shuffle) {
    draw_shuffle(stage);
  } else {
    const LaneMask lanes = stage.event.event->mask();
    const Theme& theme = stage.frame.theme;
    draw_destinations(stage, {{lanes, stage.event.story.headline, lanes_text(lanes),
                               kind == SiteKind::Trap ? theme.error : theme.control}});
  }
}

}  // namespace wg::viz
