#include "viz/model/panels/thread_map_layout.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/explain/wording.h"

namespace wg::viz {

ThreadMapLayout ThreadMapLayout::of(const TracedBlock& block, Dim3 threads, Rect area, const ScreenMetrics& metrics) {
  const bool has_key = !block.extra_work().threads.empty();
  const Rect title = area.cut_top(size::kTextRow);
  area.cut_top(size::kTight);
  if (has_key) area.cut_bottom(size::kTextRow);
  const CellLayout cells(
      drawn_shape(threads), area,
      {.min_pitch = metrics.pixel, .max_pitch = size::kTextRow, .max_stretch = 3, .pixel = metrics.pixel});
  const Rect key{area.x, cells.bounds().bottom() + size::kLine, area.w, size::kTextRow};
  return {threads, title, cells, has_key ? std::optional(key) : std::nullopt};
}

Response respond(const ThreadMapLayout& layout, const TracedBlock& block, std::uint32_t selected, const Mouse& mouse) {
  const auto select = [](std::uint32_t thread) { return action::SelectThread{thread / kWarpSize, thread % kWarpSize}; };
  if (layout.extra_work && mouse.over(*layout.extra_work).hovered) {
    const std::vector<std::uint32_t>& busier = block.extra_work().threads;
    const auto next = std::ranges::upper_bound(busier, selected);
    return Response::of(
        "They make accesses that most threads do not, as those that fetch a halo do. Click for each in turn.",
        mouse.clicked, select(next == busier.end() ? busier.front() : *next));
  }
  const Pointer pointer = mouse.over(layout.cells.bounds());
  const auto thread = pointer.hovered ? block_thread_at(layout.cells, layout.threads, pointer.position) : std::nullopt;
  if (!thread) return {};
  return Response::of(fmt::format("Thread {}: {}", position_text(layout.threads, *thread),
                                  counted(block.access_counts()[*thread], "access")),
                      pointer.dragging, select(*thread));
}

}  // namespace wg::viz
