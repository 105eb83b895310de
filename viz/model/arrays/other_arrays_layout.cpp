#include "viz/model/arrays/other_arrays_layout.h"

#include <algorithm>

#include "viz/model/sizes.h"

namespace wg::viz {

OtherArraysLayout OtherArraysLayout::of(std::vector<std::size_t> arrays, std::size_t large, Rect area) {
  std::erase(arrays, large);
  arrays.resize(std::min(arrays.size(), kMost));
  OtherArraysLayout layout;
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    const Rect box = area.column(i, std::max<std::size_t>(arrays.size(), 2), size::kPad);
    Rect cells = box;
    const Rect title = cells.cut_top(size::kTextRow);
    cells.cut_top(size::kTight);
    layout.boxes.push_back({arrays[i], box, title, cells});
  }
  return layout;
}

std::optional<std::size_t> OtherArraysLayout::array_at(Point point) const {
  const auto index = index_at(point, boxes.size(), [this](std::uint32_t i) { return boxes[i].rect; });
  return index ? std::optional(boxes[*index].array) : std::nullopt;
}

}  // namespace wg::viz
