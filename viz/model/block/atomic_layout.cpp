#include "viz/model/block/atomic_layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include "core/explain/wording.h"
#include "viz/model/sizes.h"

namespace wg::viz {
namespace {

constexpr float kMaxQueueWidth = 300;
constexpr float kMaxTurnHeight = 40;

}  // namespace

AtomicLayout AtomicLayout::of(const EventDetail& event, Rect area) {
  AtomicLayout layout{.space = event.request.space};
  const std::map<std::uint64_t, LaneMask> queues = event.lanes_by_address();
  for (const auto& [address, lanes] : queues)
    layout.turns = std::max<std::uint32_t>(layout.turns, std::popcount(lanes));
  const auto count = static_cast<float>(queues.size());
  const float width = std::min(area.w, count * kMaxQueueWidth);
  const float room = area.h - size::kHeading - size::kControl - 2 * size::kGap;
  const auto files = std::clamp(
      static_cast<std::uint32_t>(width / count / size::kControl), 1U,
      static_cast<std::uint32_t>(std::max(1.0F, std::ceil(static_cast<float>(layout.turns) * size::kTextRow / room))));
  layout.tiling = {files, divide_up(layout.turns, files)};
  const float height = std::min(room, static_cast<float>(layout.tiling.rows) * kMaxTurnHeight);
  const Rect row = area.cut_top(height + size::kControl).centered(width, height + size::kControl);
  for (const auto& [address, lanes] : queues) {
    Rect waiting = row.column(layout.queues.size(), count, std::min(size::kPad, width / count / 8));
    const Rect target = waiting.cut_bottom(size::kControl).inset(0, size::kLine);
    layout.queues.push_back({address, lanes, waiting, target});
  }
  area.cut_top(size::kGap);
  layout.caption = area;
  return layout;
}

Rect AtomicLayout::place(const Queue& queue, std::uint32_t turn) const {
  const std::uint32_t files = tiling.columns;
  return tiling.tile(queue.waiting, (tiling.rows - 1 - turn / files) * files + turn % files, 2);
}

Response respond(const AtomicLayout& layout, const TracedBlock& block, const Mouse& mouse) {
  for (const AtomicLayout::Queue& queue : layout.queues) {
    if (mouse.over(queue.target).hovered)
      return {fmt::format("{}: {}", block.element(layout.space, queue.address), lanes_text(queue.lanes))};
  }
  return {};
}

}  // namespace wg::viz
