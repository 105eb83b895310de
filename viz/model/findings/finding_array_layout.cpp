#include "viz/model/findings/finding_array_layout.h"

#include <algorithm>
#include <cstdlib>

#include "core/trace/array_offset.h"
#include "viz/model/sizes.h"

namespace wg::viz {
namespace {

constexpr std::int64_t kCells = 9;
constexpr float kCellHeight = 96;
/// For a close-up in more than kRoomyHeight.
constexpr float kTallCellHeight = 170;
constexpr float kRoomyHeight = 440;
constexpr float kZoomBand = 56;
constexpr float kWholeHeight = 48;
constexpr float kMaxMatrixHeight = 200;
/// Beside the whole array, for what lies outside it.
constexpr float kMarginWidth = 90;
constexpr std::size_t kMaxListedArrays = 4;

/// The elements around the target. Where that is far outside, the array's end, a gap and the target.
std::vector<std::optional<std::int64_t>> close_up_indices(const ElementTarget& target) {
  std::vector<std::optional<std::int64_t>> indices;
  const auto add = [&](std::int64_t from, std::int64_t count) {
    for (std::int64_t index = from; index < from + count; ++index) indices.emplace_back(index);
  };
  const std::int64_t edge = target.index < target.first ? target.first : target.end;
  if (target.is_inside(target.index)) {
    const std::int64_t count = std::min(kCells, target.end - target.first);
    add(std::clamp(target.index - kCells / 2, target.first, target.end - count), count);
  } else if (std::abs(target.index - edge) <= kCells / 2) {
    add(edge - kCells / 2, kCells);
  } else if (target.index < target.first) {
    add(target.index, 1);
    indices.emplace_back();
    add(target.first - 2, kCells - 2);
  } else {
    add(target.end - (kCells - 4), kCells - 2);
    indices.emplace_back();
    add(target.index, 1);
  }
  return indices;
}

Rect wall_at(float x, Rect row) { return Rect{x, row.y, 0, row.h}.inset(-size::kTight / 2, -size::kRadius); }

/// No write goes past the target's row, nor in that row past its column.
Rect written_part(const ElementTarget& target, Rect whole, std::uint64_t width) {
  const auto written = static_cast<std::uint64_t>(target.index + 1 - target.first);
  const std::uint64_t length = target.length();
  if (width == 0) {
    whole.cut_right(std::max(size::kGap, whole.w * fraction(length - written, length)));
    return whole;
  }
  const std::uint64_t columns = (written - 1) % width + 1;
  const std::uint64_t rows = (written - 1) / width + 1;
  if (columns < width) whole.cut_right(std::max(size::kGap, whole.w * fraction(width - columns, width)));
  if (rows * width < length) whole.cut_bottom(std::max(size::kGap, whole.h * fraction(length - rows * width, length)));
  return whole;
}

Rect spot_in(const ElementTarget& target, Rect whole) {
  const std::int64_t offset = target.index - target.first;
  Rect spot = whole.span(fraction(offset, target.length()), fraction(offset + 1, target.length()));
  if (!target.is_inside(target.index)) spot.x += offset < 0 ? -size::kGap : size::kGap;
  return spot.centered(std::max(spot.w, size::kGap), spot.h);
}

}  // namespace

ElementTarget ElementTarget::of(const Kernel& kernel, const Finding& finding, const Array& array) {
  const Moment& moment = finding.moments.front();
  ElementTarget target{
      .array = &array,
      .element_bytes = array.element_bytes != 0 ? array.element_bytes : std::max(kernel.sites[moment.site()].bytes, 1U),
      .is_tail = finding.kind == FindingKind::UnwrittenOutput};
  target.first = target.index_of(array.base);
  target.end = target.index_of(array.base + array.bytes);
  target.index = target.index_of(moment.address());
  return target;
}

std::int64_t ElementTarget::index_of(std::uint64_t address) const {
  // Far inside the range of an index, whatever the address.
  return floor_divide(std::clamp(offset_in(*array, address), INT64_MIN / 4, INT64_MAX / 4), element_bytes);
}

CloseUpLayout CloseUpLayout::of(const ElementTarget& target, std::uint64_t row_elements, Rect area) {
  const std::vector<std::optional<std::int64_t>> indices = close_up_indices(target);
  const bool is_matrix = target.is_tail && row_elements != 0;
  const bool is_tall = area.h > kRoomyHeight && !is_matrix;
  const Rect row = area.cut_top(is_tall ? kTallCellHeight : kCellHeight);
  CloseUpLayout layout{.indices = area.cut_top(size::kTextRow), .is_matrix = is_matrix};
  for (std::size_t i = 0; i < indices.size(); ++i) {
    Cell& cell = layout.cells.emplace_back(indices[i], row.column(i, indices.size(), size::kTight),
                                           layout.indices.column(i, indices.size()));
    if (cell.index == target.first && i > 0) cell.wall_before = wall_at(cell.rect.x - size::kTight / 2, row);
    if (cell.index == target.end - 1 && i + 1 < indices.size())
      cell.wall_after = wall_at(cell.rect.right() + size::kTight / 2, row);
  }
  area.cut_top(kZoomBand);
  const float height = layout.is_matrix ? std::min(kMaxMatrixHeight, area.h - 2 * size::kControl) : kWholeHeight;
  layout.whole = area.cut_top(height).inset(kMarginWidth, 0);
  if (layout.is_matrix) layout.whole = layout.whole.centered(2 * height, height);
  layout.spot = spot_in(target, layout.whole);
  if (target.is_tail) layout.written = written_part(target, layout.whole, row_elements);
  area.cut_top(size::kGap);
  layout.title = area.cut_top(size::kHeading);
  layout.remark = area.cut_top(size::kTextRow);
  return layout;
}

MisalignedLayout MisalignedLayout::of(std::uint64_t address, std::uint32_t bytes, Rect area) {
  constexpr int kPlaces = 4;
  const float start = (1 + fraction(address % bytes, bytes)) / kPlaces;
  MisalignedLayout layout{area.cut_top(kCellHeight).span(start, start + 1.0F / kPlaces)};
  area.cut_top(size::kGap);
  layout.places = {area.cut_top(kCellHeight), kPlaces, size::kTight};
  area.cut_top(size::kPad);
  layout.words = area;
  return layout;
}

StrayLayout StrayLayout::of(const Launch& launch, Space space, Rect area) {
  StrayLayout layout{area.cut_top(kCellHeight).column(1, 3)};
  area.cut_top(size::kTextRow);
  layout.title = area.cut_top(size::kHeading);
  for (const Array& array : launch.arrays) {
    if (array.space == space && layout.arrays.size() < kMaxListedArrays) layout.arrays.push_back(&array);
  }
  layout.boxes = {area.cut_top(kCellHeight), static_cast<std::uint32_t>(layout.arrays.size()), size::kGap, 2};
  return layout;
}

}  // namespace wg::viz
