#include "viz/model/motion/blocks_layout.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/explain/wording.h"
#include "viz/model/motion/motion_words.h"

namespace wg::viz {
namespace {

bool hold_different_values(const BlockMoment& own, const BlockMoment* other, SharedPlace place) {
  if (other == nullptr) return false;
  const CellContent left = own.content(place.array, place.spot);
  const CellContent right = other->content(place.array, place.spot);
  return left.state == CellContent::State::Value && right.state == left.state && left.bits != right.bits;
}

std::uint64_t shared_address(const BlockMoment& now, SharedPlace place) {
  const Slot* slot = now.flow().slot_at(place.array, place.spot);
  return slot != nullptr ? slot->address
                         : now.flow().array(place.array).base + now.flow().geometry(place.array).byte_of(place.spot);
}

std::string shared_name(const BlockMoment& now, SharedPlace place) {
  const Slot* slot = now.flow().slot_at(place.array, place.spot);
  return slot != nullptr ? slot_name(now.flow(), *slot)
                         : element_text(now.flow().array(place.array), shared_address(now, place));
}

void fill_side(BlockSide& side, const BlockMoment& now, SharedPlace place) {
  constexpr std::uint32_t kMostBytes = 8;
  for (CellPanel& panel : side.panels) {
    panel.fill(now);
    PanelCell* cell = panel.array == place.array ? panel.find(place.spot) : nullptr;
    if (cell == nullptr) continue;
    cell->is_own = true;
    side.cell = cell->rect;
  }
  const CellContent content = now.content(place.array, place.spot);
  if (content.state != CellContent::State::Value) {
    side.bytes.assign(std::min(now.flow().geometry(place.array).cell_bytes, kMostBytes), "??");
    side.meaning = content.state == CellContent::State::Unwritten ? "not written" : "not recorded";
    return;
  }
  for (std::uint32_t byte = 0; byte < content.type.bytes; ++byte)
    side.bytes.push_back(fmt::format("{:02X}", (content.bits >> (8 * byte)) & 0xFFU));
  side.meaning = fmt::format("{} = {}", shared_name(now, place), brief_number(content.type, content.bits));
}

}  // namespace

BlocksLayout BlocksLayout::of(const BlockMoment& own, const BlockMoment* other, SharedPlace place, Rect area,
                              const ScreenMetrics& metrics) {
  constexpr float kByteHeight = 64;
  BlocksLayout layout;
  layout.address_row = area.cut_bottom(size::kControl);
  layout.address = fmt::format("Both are at shared address {:#x}. Neither block can reach the other's bytes.",
                               shared_address(own, place));
  for (std::size_t index = 0; index < 2; ++index) {
    BlockSide& side = layout.sides[index];
    side.card = area.column(static_cast<float>(index), 2, 2 * size::kPad);
    Rect inside = side.card.inset(size::kPad, size::kGap);
    side.title = inside.cut_top(size::kControl);
    side.meaning_row = inside.cut_bottom(size::kControl + size::kGap);
    side.bytes_row = inside.cut_bottom(kByteHeight);
    inside = inside.inset(0, size::kPad);
    const BlockMoment* now = index == 0 ? &own : other;
    if (now == nullptr) continue;
    // Both sides show the same cells, as the selected block uses them.
    for (const std::uint32_t array : arrays_to_show(own, true)) {
      CellPanel& panel = side.panels.emplace_back(shared_panel(own, array));
      if (other != nullptr) panel.letters = std::max(panel.letters, shared_panel(*other, array).letters);
    }
    const std::span<const CellScale> scales = CellScale::all();
    std::size_t scale = 0;
    while (scale + 1 < scales.size() && shelve(side.panels, inside, scales[scale], metrics) > inside.h) ++scale;
    inside.y += std::max(0.0F, inside.h - shelve(side.panels, inside, scales[scale], metrics)) / 2;
    shelve(side.panels, inside, scales[scale], metrics);
    fill_side(side, *now, place);
  }
  return layout;
}

std::optional<SharedPlace> BlocksLayout::place_at(const Mouse& mouse) const {
  for (const BlockSide& side : sides) {
    for (const CellPanel& panel : side.panels) {
      if (const PanelCell* cell = mouse.point() ? panel.cell_at(*mouse.point()) : nullptr)
        return SharedPlace{panel.array, cell->spot};
    }
  }
  return std::nullopt;
}

SharedPlace telling_place(const BlockMoment& own, const BlockMoment* other, std::uint32_t thread) {
  const BlockFlow& flow = own.flow();
  std::optional<SharedPlace> first;
  const auto tells = [&](const Slot& slot) {
    if (flow.array(slot.array).space != Space::Shared) return false;
    if (!first) first = {slot.array, slot.spot};
    return hold_different_values(own, other, {slot.array, slot.spot});
  };
  for (const std::uint32_t index : flow.touches_of(thread)) {
    const Touch& touch = flow.touches()[index];
    if (touch.writes() && tells(flow.slot_of(touch))) return {flow.slot_of(touch).array, flow.slot_of(touch).spot};
  }
  const auto slot = std::ranges::find_if(flow.slots(), tells);
  return slot != flow.slots().end() ? SharedPlace{slot->array, slot->spot} : first.value_or(SharedPlace{});
}

Headline blocks_headline(const BlockMoment& own, const BlockMoment* other, SharedPlace place) {
  if (!hold_different_values(own, other, place)) return {"Each block has its own copy of shared memory"};
  const auto holding = [&](const BlockMoment& now, const BlockMoment& beside) {
    const CellContent content = now.content(place.array, place.spot);
    return fmt::format("{} in block {}",
                       number_apart(content.type, content.bits, beside.content(place.array, place.spot).bits),
                       position_text(now.launch().begin.grid, now.flow().block()));
  };
  return {fmt::format("The same address holds {} and {}", holding(own, *other), holding(*other, own))};
}

std::optional<std::uint64_t> next_other_block(const LaunchSteps& steps, std::uint64_t selected, std::uint64_t from,
                                              int direction) {
  std::vector<std::uint64_t> others(steps.blocks().begin(), steps.blocks().end());
  std::erase(others, selected);
  if (others.empty()) return std::nullopt;
  if (direction > 0) {
    const auto next = std::ranges::upper_bound(others, from);
    return next == others.end() ? others.front() : *next;
  }
  const auto next = std::ranges::lower_bound(others, from);
  return next == others.begin() ? others.back() : *(next - 1);
}

}  // namespace wg::viz
