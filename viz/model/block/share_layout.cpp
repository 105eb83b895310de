#include "viz/model/block/share_layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <set>

#include "core/analysis/arrays/elements.h"
#include "core/explain/wording.h"

namespace wg::viz {
namespace {

std::vector<Rect> marks_of(const Array& array, const ArrayShare& share, const ShareLayout& layout) {
  const Rect box = layout.whole;
  const std::uint64_t row_bytes = layout.row_elements * array.element_bytes;
  const auto mark = [&](std::uint64_t first, std::uint64_t last) {
    const auto offset = [&](std::uint64_t address) { return std::max(address, array.base) - array.base; };
    Rect rect = box.span(fraction(offset(first), array.bytes), fraction(offset(last) + kSectorBytes, array.bytes));
    if (row_bytes != 0) {
      const std::uint64_t top = offset(first) / row_bytes;
      const std::uint64_t bottom = offset(last) / row_bytes;
      rect = top != bottom ? box
                           : box.span(fraction(offset(first) % row_bytes, row_bytes),
                                      fraction(offset(last) % row_bytes + kSectorBytes, row_bytes));
      rect.y += box.h * fraction(top * row_bytes, array.bytes);
      rect.h = box.h * fraction((bottom - top + 1) * row_bytes, array.bytes);
    }
    return rect.centered(std::max(rect.w, size::kLine), std::max(rect.h, size::kLine));
  };
  std::vector<Rect> marks;
  // Marks that all but cover each other are drawn once, so that their number is bounded by the box.
  std::set<std::array<long, 4>> taken;
  const auto step = [](float length) { return std::lround(length / size::kHair); };
  for (std::size_t first = 0, last = 0; first < share.sectors.size(); first = ++last) {
    while (last + 1 < share.sectors.size() &&
           share.sectors[last + 1].address == share.sectors[last].address + kSectorBytes)
      ++last;
    const Rect rect = mark(share.sectors[first].address, share.sectors[last].address);
    if (taken.insert({step(rect.x), step(rect.y), step(rect.w), step(rect.h)}).second)
      marks.push_back(rect.clipped_to(box));
  }
  return marks;
}

std::vector<double> first_clocks_of(const ArrayShare& share, const CellLayout& layout) {
  std::vector<double> clocks(layout.cell_count(), std::numeric_limits<double>::infinity());
  for (std::size_t index = 0; index < share.sectors.size(); ++index) {
    double& clock = clocks[layout.cell_of(index)];
    clock = std::min(clock, share.sectors[index].first_clock);
  }
  return clocks;
}

}  // namespace

ShareLayout ShareLayout::of(const Navigator& navigator, const ArrayShare& share, Rect area,
                            const ScreenMetrics& metrics) {
  const Array& array = navigator.launch()->arrays[share.array];
  const std::uint64_t row_elements = row_elements_of(navigator.block()->arrays()[share.array]);
  const auto count = static_cast<std::uint32_t>(share.sectors.size());
  Rect rest = area;
  const Rect title = rest.cut_top(size::kTextRow);
  rest.cut_top(size::kLine);
  const float side = std::min(rest.h, rest.w / 3);
  const Rect whole = row_elements != 0 ? rest.cut_left(side).cut_top(side) : rest.cut_top(size::kPad);
  if (row_elements != 0) {
    rest.cut_left(size::kGap);
  } else {
    rest.cut_top(size::kGap);
  }
  // Whole rows of a matrix join up into one run.
  const auto columns = static_cast<std::uint32_t>(
      std::min<std::uint64_t>(share.run_length, row_elements * array.element_bytes / kSectorBytes));
  const bool in_rows = columns != 0 && columns < count && count % columns == 0;
  const CellLayout cells(in_rows ? Dim3{columns, count / columns, 1} : Dim3{count, 1, 1}, rest,
                         {.min_pitch = std::max(2 * metrics.pixel, size::kLine),
                          .max_pitch = size::kTextRow,
                          .max_stretch = in_rows ? 24.0F : 2.0F,
                          .pixel = metrics.pixel});
  return {area, title, whole, cells, row_elements};
}

Response respond(const ShareLayout& layout, const Mouse& mouse) {
  if (layout.row_elements == 0 || !mouse.over(layout.area).hovered) return {};
  return {fmt::format("Rows of {}, as the kernel indexes it", counted(layout.row_elements, "element"))};
}

void ShareSummary::update(const Navigator& navigator, const ArrayShare& share, const ShareLayout& layout) {
  const std::vector<Array>& arrays = navigator.launch()->arrays;
  const std::tuple key{navigator.selection().shown(), arrays.size(), navigator.selection().block, layout.cells};
  if (key_ == key) return;
  key_ = key;
  marks_ = marks_of(arrays[share.array], share, layout);
  first_clocks_ = first_clocks_of(share, layout.cells);
}

}  // namespace wg::viz
