#include "viz/model/block/box_layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <ranges>
#include <set>

#include "core/analysis/arrays/elements.h"
#include "core/analysis/opcodes/opcode.h"
#include "core/analysis/races/moments.h"
#include "core/explain/wording.h"
#include "core/trace/cluster_address.h"
#include "core/trace/operands.h"
#include "viz/model/sizes.h"

namespace wg::viz {
namespace {

/// An array is drawn whole if it is no more than so many boxes long.
constexpr double kMostBoxesAcross = 16;
constexpr double kLargestBoxCell = 44;
constexpr float kLeastBoxCell = 10;
constexpr float kStripThickness = 70;
constexpr float kIndexWidth = 70;
constexpr float kBoxArrowRoom = 60;
constexpr std::size_t kMostOtherBoxes = 256;

/// In elements, or in bytes for what has no rows.
struct Region {
  double x = 0, y = 0, w = 0, h = 1;

  auto operator<=>(const Region&) const = default;
};

struct CopyEnd {
  Space space = Space::Global;
  /// What tells its array from others.
  std::uint64_t base = 0;
  std::string name;
  std::string note;
  Region whole;
  Region box;
};

CopyEnd linear_end(const TracedBlock& block, Space space, std::uint64_t address, std::uint64_t bytes) {
  const std::optional<std::size_t> index = array_at(block.arrays(), space, address);
  const Array* array = index ? &block.arrays()[*index] : nullptr;
  const std::uint64_t base = array != nullptr ? array->base : address;
  return {space,
          base,
          array != nullptr ? array_label(*array) : fmt::format("{} memory", space_name(space)),
          fmt::format("{}, in bytes", space_name(space)),
          {.w = static_cast<double>(array != nullptr ? array->bytes : bytes)},
          {.x = static_cast<double>(address - base), .w = static_cast<double>(bytes)}};
}

/// The end in the block's own shared memory, and then the other.
std::array<CopyEnd, 2> ends_of(const TracedBlock& block, EventId id) {
  const WarpTrace& warp = block.trace().warps[id.warp];
  const TraceEvent& event = block.event(id);
  const std::uint32_t lane = std::countr_zero(good_lanes(event));
  const auto copy = operands_in<TracedCopy>(value_of(warp, event, lane));
  const CopiedRows rows(copy);
  const ClusterAddress near = ClusterAddress::of(address_of(warp, event, lane));
  std::array ends{linear_end(block, Space::Shared, near.offset, rows.bytes()), CopyEnd{}};
  if (copy_source(block.site(id)) == copy_destination(block.site(id))) {
    ends[1] =
        std::exchange(ends[0], linear_end(block, Space::Shared, ClusterAddress::of(copy.other).offset, rows.bytes()));
    ends[1].name += fmt::format(" of rank {}", near.rank);
    return ends;
  }
  const TensorMap& map = rows.map();
  ends[1] = linear_end(block, Space::Global, copy.axes != 0 ? map.base : copy.other, rows.bytes());
  if (copy.axes == 0) return ends;
  CopyEnd& far = ends[1];
  far.base = map.base;
  far.whole = {.w = static_cast<double>(map.extents[0]), .h = static_cast<double>(map.extents[1])};
  far.box = {static_cast<double>(copy.corner[0]), copy.axes > 1 ? copy.corner[1] : 0.0, static_cast<double>(map.box[0]),
             static_cast<double>(map.box[1])};
  far.note = copy.axes == 1 ? counted(map.extents[0], "element")
                            : fmt::format("{} of {}", counted(map.extents[1], "row"), grouped(map.extents[0]));
  if (copy.axes > 2) far.note += fmt::format(", from slice {}", copy.corner[2]);
  // The rows lie one after the other, whatever shape the array in shared memory has.
  CopyEnd& own = ends[0];
  const double pitch = rows.pitch();
  own.whole = {.w = far.box.w, .h = std::ceil(own.whole.w / pitch)};
  own.box = {0, std::floor(own.box.x / pitch), far.box.w, static_cast<double>(rows.size())};
  own.note = map.swizzle_bytes != 0 ? "shared, swizzled" : "shared";
  return ends;
}

/// The part of one axis of the array that is drawn.
std::pair<double, double> range_around(double extent, double first, double length) {
  const double most = kMostBoxesAcross * length;
  const double from = std::clamp(first - (kMostBoxesAcross / 2 - 1) * length, 0.0, std::max(extent - most, 0.0));
  return {from, std::min(extent, from + most)};
}

BoxLayout::End place_end(const CopyEnd& end, const std::set<Region>& others, Rect room) {
  BoxLayout::End placed{.space = end.space, .name = end.name, .note = end.note};
  const auto [left, right] = range_around(end.whole.w, end.box.x, end.box.w);
  const auto [top, bottom] = range_around(end.whole.h, end.box.y, end.box.h);
  // A box that lies far outside is drawn just outside.
  Region box = end.box;
  box.x = std::clamp(box.x, left - box.w, right);
  box.y = std::clamp(box.y, top - box.h, bottom);
  const Region all{std::min(left, box.x), std::min(top, box.y), std::max(right, box.x + box.w) - std::min(left, box.x),
                   std::max(bottom, box.y + box.h) - std::min(top, box.y)};
  const bool is_strip = end.whole.h == 1 && box.h == 1;
  placed.title = room.cut_top(size::kHeading);
  room.cut_top(font::kTitle.size);
  room.cut_left(is_strip ? 0 : kIndexWidth);
  double across = std::min(room.w / all.w, kLargestBoxCell);
  double down = is_strip ? kStripThickness : std::min(room.h / all.h, kLargestBoxCell);
  // Cells stay near to square.
  if (!is_strip) across = std::min(across, 3 * down), down = std::min(down, 3 * across);
  const auto rect_of = [&](Region part) {
    return Rect{room.x + static_cast<float>((part.x - all.x) * across),
                room.y + static_cast<float>((part.y - all.y) * down), static_cast<float>(part.w * across),
                static_cast<float>(part.h * down)};
  };
  placed.array = rect_of({left, top, right - left, bottom - top});
  placed.box = rect_of(box);
  for (const Region& other : others) {
    if (const Rect rect = rect_of(other).clipped_to(placed.array); !rect.empty()) placed.others.push_back(rect);
  }
  if (std::min(across, down) >= kLeastBoxCell) placed.cell = {static_cast<float>(across), static_cast<float>(down)};
  const auto index = [](double number) { return grouped(static_cast<std::uint64_t>(std::max(number, 0.0))); };
  placed.columns = {index(left), index(right - 1)};
  if (!is_strip) placed.rows = {index(top), index(bottom - 1)};
  if (right - left < end.whole.w || bottom - top < end.whole.h) placed.note += "; a part";
  return placed;
}

std::string box_words(const CopyEnd& far, bool is_tensor, bool leaves, const TracedCopy& copy) {
  if (!is_tensor) return "A bulk copy moves bytes that lie side by side.";
  const Region& box = far.box;
  if (box.x >= 0 && box.y >= 0 && box.x + box.w <= far.whole.w && box.y + box.h <= far.whole.h)
    return fmt::format("The box has {} of {}, from row {} and column {}.", counted(std::llround(box.h), "row"), box.w,
                       box.y, box.x);
  if (leaves) return "The hatched part of the box lies outside the array, and is not written.";
  return fmt::format("The hatched part of the box lies outside the array, and arrives as {}.",
                     TensorMap::of(copy.map).fills_with_nan ? "NaN" : "zeros");
}

}  // namespace

BoxLayout BoxLayout::of(const EventDetail& event, const TracedBlock& block, Rect area) {
  const std::array<CopyEnd, 2> ends = ends_of(block, event.id);
  std::array<std::set<Region>, 2> others;
  for (const EventId id : block.bulk_copies() | std::views::take(kMostOtherBoxes)) {
    const std::array<CopyEnd, 2> other = ends_of(block, id);
    for (std::size_t side = 0; side < ends.size(); ++side) {
      if (other[side].base == ends[side].base && other[side].whole == ends[side].whole)
        others[side].insert(other[side].box);
    }
  }
  const auto copy =
      operands_in<TracedCopy>(value_of(*event.warp, *event.event, std::countr_zero(good_lanes(*event.event))));
  const bool leaves = copy_source(*event.site) == Space::Shared;
  BoxLayout layout{.remark = area.cut_bottom(size::kHeading),
                   .words = box_words(ends[1], copy.axes != 0, leaves, copy)};
  const bool are_strips = ends[0].whole.h == 1 && ends[1].whole.h == 1;
  const Rect near = are_strips ? area.row(leaves ? 0 : 1, 2)
                    : leaves   ? area.cut_left(area.w * 0.34F)
                               : area.cut_right(area.w * 0.34F);
  if (!are_strips) leaves ? area.cut_left(kBoxArrowRoom) : area.cut_right(kBoxArrowRoom);
  layout.from = place_end(ends[1], others[1], are_strips ? area.row(leaves ? 1 : 0, 2) : area);
  layout.to = place_end(ends[0], others[0], near);
  if (leaves) std::swap(layout.from, layout.to);
  const auto bottom = [](const End& end) { return std::max(end.array.bottom(), end.box.bottom()); };
  layout.remark.y = std::min(layout.remark.y, std::max(bottom(layout.from), bottom(layout.to)) + size::kPad);
  return layout;
}

}  // namespace wg::viz
