#include "viz/model/memory/memory_layout.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/explain/wording.h"

namespace wg::viz {
namespace {

constexpr float kColumns = 5;
constexpr float kColumnGap = 8;
constexpr float kMemoryCardHeight = 392;
constexpr float kSeenByHeight = 60;
constexpr float kPartsHeight = 96;
constexpr float kPlaceHeight = 42;
constexpr float kPipeWidth = 8;
constexpr float kThreadsWidth = 470;
constexpr float kLeastSlotsHeight = 110;

std::array<MemoryColumn, 5> columns_of(const Navigator& navigator, const MemoryModel& model) {
  const std::uint64_t threads = navigator.launch()->begin.block.volume();
  return {{
      {"Registers", Space::None, model.registers, "only its thread sees them", "register file", true, threads},
      {"Local", Space::Local, model.local, "only its thread sees it", "L1 cache", false, threads,
       navigator.kernel().spill_instructions != 0},
      {"Shared", Space::Shared, model.shared,
       navigator.launch()->begin.cluster.volume() > 1 ? "its cluster's threads see it" : "its block's threads see it",
       "shared memory", true, 1},
      {"Constant", Space::Constant, model.constant, "all read it; the host writes it", "constant cache", false, 0},
      {"Global", Space::Global, model.global, "all threads and the host", "L1 cache", false, 0},
  }};
}

MemoryColumn::Card card_in(Rect area, bool shows_alive) {
  MemoryColumn::Card card{area};
  area = area.inset(size::kGap, size::kRadius);
  card.title = area.cut_top(size::kTextRow);
  card.seen_by = area.cut_top(kSeenByHeight);
  card.amount = area.cut_top(size::kControl);
  card.parts = area.cut_top(kPartsHeight);
  card.traffic = area.cut_bottom(size::kTextRow);
  area.cut_top(size::kTight);
  card.instances = area.cut_top(2 * font::kTitle.size);
  if (shows_alive) card.alive_bar = area.cut_top(font::kSmall.size).inset(0, size::kLine);
  card.alive_text = area.cut_top(font::kTitle.size);
  return card;
}

Rect across_columns(Rect row, int first, int last) {
  Rect span = row.column(first, kColumns, kColumnGap);
  span.w = row.column(last, kColumns, kColumnGap).right() - span.x;
  return span;
}

}  // namespace

MemoryLayout MemoryLayout::of(const Navigator& navigator, const MemoryModel& model, Rect area) {
  const Rect scopes = area.cut_top(size::kControl);
  MemoryLayout layout{columns_of(navigator, model),
                      {across_columns(scopes, 0, 1), across_columns(scopes, 2, 2), across_columns(scopes, 3, 4)}};
  const Rect cards = area.cut_top(kMemoryCardHeight);
  area.cut_top(size::kGap);
  layout.sm_band = area.cut_top(size::kTextRow + kPlaceHeight + size::kGap);
  area.cut_top(size::kTight);
  layout.l2_band = area.cut_top(kPlaceHeight + size::kGap);
  area.cut_top(size::kTight);
  layout.dram_band = area.cut_top(kPlaceHeight + size::kGap);
  Rect on_sm = layout.sm_band;
  on_sm.cut_top(size::kTextRow);
  for (std::size_t i = 0; i < layout.columns.size(); ++i) {
    MemoryColumn& column = layout.columns[i];
    const auto box = [&](Rect band) { return band.column(i, kColumns, kColumnGap).inset(size::kGap, size::kTight); };
    column.card = card_in(cards.column(i, kColumns, kColumnGap),
                          column.is_used() && column.per_block != 0 && navigator.schedule() != nullptr);
    column.sm_box = box(on_sm);
    column.l2_box = box(layout.l2_band);
    column.dram_box = box(layout.dram_band);
    const float end = (column.lives_on_sm ? column.sm_box : column.dram_box).y;
    column.pipe = {column.sm_box.right() - size::kTextRow, cards.bottom(), kPipeWidth, end - cards.bottom()};
  }
  area.cut_top(size::kGap);
  if (area.h < kLeastSlotsHeight) return layout;
  layout.threads = area.cut_right(kThreadsWidth);
  area.cut_right(size::kTextRow);
  layout.slots = area;
  return layout;
}

Response respond(const MemoryLayout& layout, const Mouse& mouse) {
  for (const MemoryColumn& column : layout.columns) {
    if (column.card.alive_bar && mouse.over(*column.card.alive_bar).hovered)
      return {"The share of all instances that is alive at the cursor"};
  }
  return {};
}

SlotsLayout SlotsLayout::of(const Navigator& navigator, Rect area, const ScreenMetrics& metrics) {
  const ScheduleIndex& schedule = *navigator.schedule();
  const LaunchBegin& begin = navigator.launch()->begin;
  SlotsLayout layout{.sm = navigator.selected_sm().value_or(0), .title = area.cut_top(size::kTextRow)};
  area.cut_top(size::kTight);
  const std::uint32_t slots =
      std::min(begin.occupancy ? std::max(1U, begin.occupancy->blocks_per_sm) : schedule.slots_per_sm(), 2 * kWarpSize);
  const std::uint32_t across = std::min(slots, 8U);
  const Tiling tiling{across, divide_up(slots, across)};
  const std::string longest = "block " + position_text(begin.grid, begin.grid.volume() - 1);
  layout.fits_long_names =
      metrics.text_width(longest, font::kSmall) + size::kGap < tiling.tile(area, 0, size::kTight).w;
  const double now = navigator.time();
  for (std::uint32_t slot = 0; slot < slots; ++slot) {
    const std::span<const std::uint32_t> blocks = schedule.blocks_from(layout.sm, slot, now);
    const bool is_taken = !blocks.empty() && schedule.start_ns(blocks[0]) <= now;
    layout.slots.push_back({tiling.tile(area, slot, size::kTight), is_taken ? blocks : blocks.first(0)});
  }
  return layout;
}

Response respond(const SlotsLayout& layout, Dim3 grid, const Mouse& mouse) {
  for (const auto& [box, blocks] : layout.slots) {
    if (blocks.empty() || !mouse.over(box).hovered) continue;
    return Response::of(
        fmt::format("Block {} now, and {} more after it", position_text(grid, blocks[0]), blocks.size() - 1),
        mouse.clicked, action::SelectBlock{blocks[0]});
  }
  return {};
}

}  // namespace wg::viz
