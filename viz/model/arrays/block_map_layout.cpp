#include "viz/model/arrays/block_map_layout.h"

#include <algorithm>

#include "core/explain/wording.h"
#include "viz/model/arrays/array_layout.h"
#include "viz/model/sizes.h"

namespace wg::viz {

BlockMapLayout BlockMapLayout::of(const BlockMap& map, Rect area) {
  const auto columns = static_cast<std::uint32_t>(map.columns);
  const auto rows = static_cast<std::uint32_t>(divide_up(map.blocks.size(), columns));
  area.cut_top(size::kGap);
  const Rect note = area.cut_bottom(size::kTextRow);
  const Rect key = area.cut_bottom(size::kHeading);
  area.h = std::min(area.h, static_cast<float>(rows) * kMaxArrayCell.y);
  return {area, {columns, rows}, key, note};
}

Response respond(const BlockMapLayout& layout, const BlockMap& map, Dim3 grid, const Mouse& mouse) {
  const auto bin = mouse.point() ? layout.tiling.tile_at(layout.bins, *mouse.point(), 0) : std::nullopt;
  if (!bin || *bin >= map.blocks.size() || !map.blocks[*bin]) return {};
  const std::uint64_t block = *map.blocks[*bin];
  return Response::of("Block " + position_text(grid, block), mouse.clicked, action::SelectBlock{block});
}

}  // namespace wg::viz
