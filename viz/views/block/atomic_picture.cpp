#include <fmt/format.h>

#include <cmath>
#include <map>

#include "viz/model/cell_layout.h"
#include "viz/views/block/event_pictures.h"
#include "viz/widgets/controls.h"

namespace wg::viz {
namespace {

constexpr float kMaxQueueWidth = 300;
constexpr float kMaxTurnHeight = 40;
/// The share of the event's time in which the turns are taken.
constexpr float kTurnsPhase = 0.9F;

}  // namespace

bool lanes_take_turns(const EventDetail& event) {
  return event.site->kind == SiteKind::Atomic && !event.site->merges_lanes &&
         std::cmp_less(event.lanes_by_address().size(), std::popcount(event.request.mask));
}

void draw_atomic_picture(const EventStage& stage) {
  const Frame& frame = stage.frame;
  Canvas& canvas = frame.canvas;
  const Theme& theme = frame.theme;
  const Space space = stage.event.request.space;
  const std::map<std::uint64_t, LaneMask> queues = stage.event.lanes_by_address();
  std::uint32_t turns = 0;
  for (const auto& [address, lanes] : queues) turns = std::max<std::uint32_t>(turns, std::popcount(lanes));
  const auto served = static_cast<std::uint32_t>(frame.navigator.phase() / kTurnsPhase * static_cast<float>(turns));

  Rect area = stage.area;
  const auto count = static_cast<float>(queues.size());
  const float width = std::min(area.w, count * kMaxQueueWidth);
  const float room = area.h - size::kHeading - size::kControl - 2 * size::kGap;
  // Long queues wind into several files where there is room.
  const auto files = std::clamp(
      static_cast<std::uint32_t>(width / count / size::kControl), 1U,
      static_cast<std::uint32_t>(std::max(1.0F, std::ceil(static_cast<float>(turns) * size::kTextRow / room))));
  const Tiling tiling{files, divide_up(turns, files)};
  const float height = std::min(room, static_cast<float>(tiling.rows) * kMaxTurnHeight);
  const Rect row = area.cut_top(height + size::kControl).centered(width, height + size::kControl);
  std::size_t index = 0;
  for (const auto& [address, lanes] : queues) {
    Rect queue = row.column(index++, count, std::min(size::kPad, width / count / 8));
    const Rect target = queue.cut_bottom(size::kControl).inset(0, size::kLine);
    const std::string name = frame.navigator.block()->element(space, address);
    canvas.fill(target, theme.dim(theme.of(space)), size::kCellRadius);
    canvas.outline(target, theme.of(space), size::kCellRadius, size::kHair);
    cell_label(canvas, target, name, theme.text);
    if (canvas.pointer(target).hovered) canvas.set_tooltip(fmt::format("{}: {}", name, lanes_text(lanes)));
    for (std::uint32_t lane = 0; lane < kWarpSize; ++lane) {
      if (!has_lane(lanes, lane)) continue;
      const std::uint32_t turn = lane_rank(lanes, lane);
      const Rect cell = tiling.tile(queue, (tiling.rows - 1 - turn / files) * files + turn % files, 2);
      const Color color = turn == 0 ? theme.of(space) : theme.waste;
      canvas.fill(cell, turn == served ? theme.selection : turn < served ? color : theme.half(color), size::kHair);
      cell_label(canvas, cell, std::to_string(lane), turn > served ? theme.text : theme.on_color);
      stage.link(lane, {cell.center().x, queue.y}, color, turn == served);
    }
  }
  area.cut_top(size::kGap);
  heading(canvas, area, served < turns ? fmt::format("Turn {} of {}", served + 1, turns) : counted(turns, "turn"),
          "lanes queue for each address; their real order is not known");
}

}  // namespace wg::viz
