#include <fmt/format.h>

#include "core/explain/wording.h"
#include "viz/model/block/control_layout.h"
#include "viz/views/answer.h"
#include "viz/views/block/event_pictures.h"
#include "viz/widgets/controls.h"

namespace wg::viz {
namespace {

Color role_color(const Theme& theme, DestinationLayout::Role role) {
  using enum DestinationLayout::Role;
  if (role == Constant) return theme.constant;
  if (role == Control) return theme.control;
  if (role == Waste) return theme.waste;
  return role == Unused ? theme.raised : theme.error;
}

void paint(const EventStage& stage, const DestinationLayout& layout) {
  Canvas& canvas = stage.frame.canvas;
  const Theme& theme = stage.frame.theme;
  const auto turn =
      static_cast<std::size_t>(stage.frame.navigator.phase() * static_cast<float>(layout.destinations.size()));
  for (std::size_t i = 0; i < layout.destinations.size(); ++i) {
    const DestinationLayout::Destination& destination = layout.destinations[i];
    const Color color = role_color(theme, destination.role);
    canvas.fill(destination.box, theme.dim(color), size::kRadius);
    canvas.outline(destination.box, color, size::kRadius, size::kHair);
    const Rect inside = destination.box.inset(size::kTight, size::kPad);
    if (canvas.text_width(destination.title, font::kTitle) <= inside.w) {
      canvas.text(inside.row(0, 2), destination.title, font::kTitle, theme.text, Align::Center);
      canvas.text(inside.row(1, 2), lanes_text(destination.lanes), font::kSmall, theme.muted, Align::Center);
    }
    for (std::uint32_t lane = 0; lane < kWarpSize; ++lane) {
      if (has_lane(destination.lanes, lane)) stage.link(lane, destination.port(lane), color, i == turn);
    }
  }
  if (Rect caption = layout.caption; is_access(stage.event.site->kind))
    heading(canvas, caption, "Constant memory", "each box is one address, broadcast to its lanes");
}

void paint_warp_group(const Frame& frame, const BarrierLayout::Group& group, std::string_view name, Color color,
                      std::string_view note = {}) {
  const std::vector<std::uint32_t>& warps = group.warps;
  Rect title = group.title;
  heading(frame.canvas, title, name,
          fmt::format("{} of {}{}", warps.size(), counted(group.places.count, "warp"), note));
  for (std::uint32_t place = 0; place < group.places.count; ++place) {
    const Rect cell = group.places.cell(place);
    if (place >= warps.size()) {
      frame.canvas.outline(cell, frame.theme.waiting, size::kCellRadius, size::kHair);
      continue;
    }
    frame.canvas.fill(cell, warps[place] == frame.selection().warp ? frame.theme.selection : color, size::kCellRadius);
    cell_label(frame.canvas, cell, std::to_string(warps[place]), frame.theme.on_color);
  }
}

void paint(const Frame& frame, const BarrierLayout& layout) {
  const bool is_open = layout.is_open;
  // Only a barrier for a number of threads opens while other warps run.
  paint_warp_group(frame, layout.coming,
                   is_open && !layout.coming.warps.empty() ? "Taking no part" : "Still on the way", frame.theme.muted,
                   layout.exited == 0 ? "" : fmt::format("; {} exited, and so not waited for", layout.exited));
  paint_warp_group(frame, layout.waiting, "Waiting", frame.theme.control);
  const Color color = is_open ? frame.theme.good : frame.theme.control;
  frame.canvas.outline(layout.gate, color, size::kRadius, is_open ? 2 : layout.gate.h);
  frame.canvas.text(
      layout.gate,
      fmt::format("Barrier {} {}", layout.barrier + 1,
                  is_open ? "is open: all leave together" : "is shut until every running warp has arrived"),
      font::kTitle, is_open ? color : frame.theme.on_color, Align::Center);
  paint_warp_group(frame, layout.through, "Through", frame.theme.good);
}

void paint(const EventStage& stage, const ShuffleLayout& layout) {
  const Frame& frame = stage.frame;
  for (std::uint32_t lane = 0; lane < kWarpSize; ++lane) {
    const Rect cell = layout.after.cell(lane);
    const bool active = has_lane(stage.event.event->mask(), lane);
    frame.canvas.fill(cell, active ? frame.theme.control : frame.theme.waiting, size::kCellRadius);
    cell_label(frame.canvas, cell, std::to_string(lane), active ? frame.theme.on_color : frame.theme.faint);
    if (!active) continue;
    const std::uint32_t source = layout.sources[lane];
    const bool selected = lane == frame.selection().lane;
    const Color color = source == lane ? frame.theme.faint : frame.theme.accent;
    frame.canvas.curve(stage.lanes.cell(source).bottom_center(), cell.top_center(),
                       selected ? frame.theme.selection : color.faded(0.7F), selected ? size::kLine : 2,
                       frame.navigator.phase() * 1.3F);
    frame.canvas.arrow_head(cell.top_center(), selected ? frame.theme.selection : color, size::kGap + size::kLine);
  }
  Rect caption = layout.caption;
  heading(frame.canvas, caption, "The same lanes, after", "each arrow brings a value from the lane that held it");
}

}  // namespace

void draw_destination_picture(const EventStage& stage) {
  const DestinationLayout layout = DestinationLayout::of(stage.event, *stage.frame.navigator.block(), stage.area);
  paint(stage, layout);
  answer(stage.frame, respond(layout, stage.frame.canvas.mouse()));
}

void draw_barrier_picture(const EventStage& stage) {
  const Navigator& navigator = stage.frame.navigator;
  paint(stage.frame, BarrierLayout::of(stage.event.id, *navigator.block(), navigator.time(), stage.area));
}

void draw_shuffle_picture(const EventStage& stage) {
  paint(stage, ShuffleLayout::of(stage.event, stage.lanes, stage.area));
}

}  // namespace wg::viz
