#include <fmt/format.h>

#include "viz/model/block/atomic_layout.h"
#include "viz/views/answer.h"
#include "viz/views/block/event_pictures.h"
#include "viz/widgets/controls.h"

namespace wg::viz {
namespace {

/// The share of the event's time in which the turns are taken.
constexpr float kTurnsPhase = 0.9F;

void paint(const EventStage& stage, const AtomicLayout& layout) {
  const Frame& frame = stage.frame;
  Canvas& canvas = frame.canvas;
  const Theme& theme = frame.theme;
  const Color own = theme.of(layout.space);
  const std::uint32_t turns = layout.turns;
  const auto served = static_cast<std::uint32_t>(frame.navigator.phase() / kTurnsPhase * static_cast<float>(turns));
  for (const AtomicLayout::Queue& queue : layout.queues) {
    canvas.fill(queue.target, theme.dim(own), size::kCellRadius);
    canvas.outline(queue.target, own, size::kCellRadius, size::kHair);
    cell_label(canvas, queue.target, frame.navigator.block()->element(layout.space, queue.address), theme.text);
    for (std::uint32_t lane = 0; lane < kWarpSize; ++lane) {
      if (!has_lane(queue.lanes, lane)) continue;
      const std::uint32_t turn = lane_rank(queue.lanes, lane);
      const Rect cell = layout.place(queue, turn);
      const Color color = turn == 0 ? own : theme.waste;
      canvas.fill(cell, turn == served ? theme.selection : turn < served ? color : theme.half(color), size::kHair);
      cell_label(canvas, cell, std::to_string(lane), turn > served ? theme.text : theme.on_color);
      stage.link(lane, {cell.center().x, queue.waiting.y}, color, turn == served);
    }
  }
  Rect caption = layout.caption;
  heading(canvas, caption, served < turns ? fmt::format("Turn {} of {}", served + 1, turns) : counted(turns, "turn"),
          "lanes queue for each address; their real order is not known");
}

}  // namespace

void draw_atomic_picture(const EventStage& stage) {
  const AtomicLayout layout = AtomicLayout::of(stage.event, stage.area);
  paint(stage, layout);
  answer(stage.frame, respond(layout, *stage.frame.navigator.block(), stage.frame.canvas.mouse()));
}

}  // namespace wg::viz
