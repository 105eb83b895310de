#include "viz/model/timeline/memories_layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/explain/wording.h"
#include "viz/model/sizes.h"

namespace wg::viz {
namespace {

constexpr float kBetweenMemories = 70;
constexpr float kMemoryRowHeight = 88;
constexpr float kTallRowHeight = 150;
/// With its name beside its values.
constexpr float kFlatRowHeight = 46;
constexpr float kFlatNameWidth = 130;
constexpr float kValueCellWidth = 84;
/// For an array that then fits whole.
constexpr float kNarrowCellWidth = 56;
constexpr float kWideCellWidth = 130;
constexpr float kMoreWidth = 30;

std::uint32_t element_bytes_of(const CallArray& array) {
  return array.typed != nullptr ? array.typed->element_bytes : 0;
}

std::string facts_of(const CallArray& array) {
  const std::uint32_t element = element_bytes_of(array);
  const bool is_counted = element != 0 && !array.typed->type.empty() && array.bytes % element == 0;
  const std::string size =
      is_counted ? fmt::format("{} × {}", grouped(array.bytes / element), array.typed->type) : bytes_text(array.bytes);
  if (array.memory == HostMemory::Managed) return size + ", managed";
  return array.memory == HostMemory::Pinned ? size + ", pinned" : size;
}

/// Of a struct, the first member.
ValueCell cell_of(const CallArray& array, std::span<const KnownByte> bytes, std::size_t index, Rect rect) {
  const std::size_t element = element_bytes_of(array);
  const std::size_t first = index * std::max<std::size_t>(element, 1);
  if (first >= bytes.size()) return {rect};
  if (bytes[first].state == KnownByte::State::Unwritten) return {rect, KnownByte::State::Unwritten};
  if (element == 0) return {rect};
  const Field field = fields_of(*array.typed).front();
  std::vector<std::uint8_t> values(element);
  for (std::size_t i = field.offset; i < field.offset + field.bytes; ++i) {
    if (i >= element || first + i >= bytes.size() || bytes[first + i].state != KnownByte::State::Known) return {rect};
    values[i] = bytes[first + i].value;
  }
  return {rect, KnownByte::State::Known, field_text(field, values)};
}

MemoryRow row_of(const CallArray& array, const ArrayState& state, Rect area) {
  MemoryRow row{.area = area, .name = array.name, .facts = facts_of(array), .is_on_device = array.is_on_device};
  Rect rest = area.inset(size::kGap, size::kLine);
  row.name_place = area.h < kMemoryRowHeight ? rest.cut_left(kFlatNameWidth) : rest.cut_top(size::kTextRow);
  rest.cut_bottom(size::kTight);
  const std::uint64_t length = array.bytes / std::max<std::uint32_t>(element_bytes_of(array), 1);
  const bool fits = static_cast<float>(length) * kNarrowCellWidth <= rest.w;
  const auto room = fits ? length : static_cast<std::uint64_t>(std::max(1.0F, (rest.w - kMoreWidth) / kValueCellWidth));
  const float width = std::min(kWideCellWidth, (rest.w - (fits ? 0 : kMoreWidth)) / static_cast<float>(room));
  for (std::size_t index = 0; index < std::min(length, room); ++index)
    row.cells.push_back(cell_of(array, state.bytes, index, rest.cut_left(width).inset(size::kHair, 0)));
  if (length > room) row.more = rest;
  return row;
}

void mark_part(MemoryRow& row, const CallArray& array, const ArrayPart& part) {
  if (part.bytes >= array.bytes) return;
  row.whole = Rect{row.area}.inset(size::kGap, 1).cut_bottom(size::kTight);
  row.part = row.whole.span(fraction(part.offset, array.bytes), fraction(part.offset + part.bytes, array.bytes));
  row.part.w = std::max(row.part.w, size::kLine);
}

/// Those that were used last, in the order in which they appeared.
std::vector<std::size_t> shown_arrays(const CallArrays& arrays, const ArrayStates& states, bool on_device,
                                      std::size_t room, std::size_t& hidden) {
  std::vector<std::size_t> shown;
  for (const auto& [index, state] : states.live()) {
    if (arrays.arrays[index].is_on_device == on_device) shown.push_back(index);
  }
  hidden = shown.size() - std::min(shown.size(), room);
  std::ranges::stable_sort(shown, std::greater(), [&](std::size_t index) { return states.live().at(index).used_at; });
  shown.resize(shown.size() - hidden);
  std::ranges::sort(shown);
  return shown;
}

std::size_t most_together(const RunTimeline& timeline, const CallArrays& arrays) {
  std::array<std::size_t, 2> live{};
  std::vector<bool> is_seen(arrays.arrays.size());
  std::size_t most = 1;
  for (std::size_t index = 0; index < timeline.calls.size(); ++index) {
    const HostCallKind kind = timeline.calls[index].call->kind;
    for (const std::optional<std::size_t> array : {arrays.ends[index].device, arrays.ends[index].other}) {
      if (!array) continue;
      std::size_t& count = live.at(arrays.arrays[*array].is_on_device ? 1 : 0);
      if (!is_seen[*array]) most = std::max(most, ++count);
      is_seen[*array] = true;
      if ((kind == HostCallKind::Free || kind == HostCallKind::FreeOnHost) && count > 0) --count;
    }
  }
  return most;
}

}  // namespace

float MemoriesLayout::wanted_height(const RunTimeline& timeline, const CallArrays& arrays) {
  return size::kHeading + size::kGap + kTallRowHeight * static_cast<float>(most_together(timeline, arrays));
}

MemoriesLayout MemoriesLayout::of(const RunTimeline& timeline, const CallArrays& arrays, const ArrayStates& states,
                                  std::optional<CallCursor> cursor, Rect area) {
  MemoriesLayout layout;
  const float each = (area.h - size::kHeading - size::kGap) / static_cast<float>(most_together(timeline, arrays));
  const float height = each >= kMemoryRowHeight ? each : kFlatRowHeight;
  const Movement movement = cursor ? movement_of(timeline, arrays, cursor->index) : Movement{};
  const MemoryRow* from = nullptr;
  const MemoryRow* to = nullptr;
  for (std::size_t number = 0; number < layout.sides.size(); ++number) {
    MemorySide& side = layout.sides[number];
    side.area = area.column(number, 2, kBetweenMemories);
    Rect rest = side.area.inset(size::kTight);
    side.title = rest.cut_top(size::kHeading).inset(size::kGap, 0);
    const std::vector<std::size_t> shown = shown_arrays(
        arrays, states, number == 1, static_cast<std::size_t>(std::max(0.0F, rest.h / height + 0.01F)), side.hidden);
    side.rows.reserve(shown.size());
    for (const std::size_t index : shown) {
      const ArrayState& state = states.live().at(index);
      MemoryRow& row = side.rows.emplace_back(row_of(arrays.arrays[index], state, rest.cut_top(height)));
      row.is_used = cursor && state.used_at == cursor->index;
      for (const auto& [part, end] : {std::pair(movement.from, &from), std::pair(movement.to, &to)}) {
        if (!part || part->array != index) continue;
        mark_part(row, arrays.arrays[index], *part);
        *end = &row;
      }
    }
  }
  if (!cursor || !movement.to || from == nullptr || to == nullptr || from->cells.empty() || to->cells.empty())
    return layout;
  const auto edge = [](const MemoryRow& row) {
    return Point{row.is_on_device ? row.area.x : row.area.right(), row.cells.front().rect.center().y};
  };
  if (from->is_on_device != to->is_on_device) layout.arrow = {edge(*from), edge(*to)};
  if (cursor->phase >= 1) return layout;
  const CallArray& target = arrays.arrays[movement.to->array];
  const std::uint64_t count = movement.to->bytes / std::max<std::uint32_t>(element_bytes_of(target), 1);
  const float way = cursor->phase * cursor->phase * (3 - 2 * cursor->phase);
  for (std::size_t index = 0; index < std::min<std::uint64_t>({from->cells.size(), to->cells.size(), count}); ++index) {
    Rect rect = from->cells[index].rect;
    rect.x = std::lerp(rect.x, to->cells[index].rect.x, way);
    rect.y = std::lerp(rect.y, to->cells[index].rect.y, way);
    layout.flying.push_back(cell_of(target, states.carried(), index, rect));
  }
  return layout;
}

}  // namespace wg::viz
