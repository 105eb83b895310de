#include "viz/model/gpu/chip_layout.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/explain/wording.h"

namespace wg::viz {
namespace {

constexpr float kFlowHeight = 72;
constexpr float kBarHeight = 30;
constexpr float kArraysHeight = kBarHeight + 2 * size::kTextRow + size::kLine;
constexpr float kSmGap = 4;
constexpr float kSmAspect = 0.7F;
constexpr float kMaxSmWidth = 300;
constexpr Point kLeastNamedSm{96, 90};
constexpr std::size_t kMaxArrays = 4;

std::vector<ChipLayout::Sm> sms_to_show(const Navigator& navigator) {
  const std::uint32_t count = navigator.recording().device()->sm_count;
  const ScheduleIndex* schedule = navigator.schedule();
  const bool is_sparse = schedule != nullptr && schedule->block_count() == navigator.launch()->begin.grid.volume() &&
                         2 * schedule->used_sms().size() < count;
  std::vector<ChipLayout::Sm> sms(is_sparse ? schedule->used_sms().size() : count);
  for (std::uint32_t index = 0; index < sms.size(); ++index)
    sms[index].number = is_sparse ? schedule->used_sms()[index] : index;
  return sms;
}

void place_sms(ChipLayout& layout, const Navigator& navigator, float pixel) {
  const LaunchBegin& begin = navigator.launch()->begin;
  const std::uint32_t room = std::max(1U, begin.occupancy ? begin.occupancy->blocks_per_sm : 0);
  if (uses_shared(begin)) layout.shared_mark = room > 4 ? SharedMark::CommonStrip : SharedMark::InEachBlock;
  std::span<const Resident> rest = navigator.moment().residents;
  for (std::uint32_t index = 0; index < layout.sms.size(); ++index) {
    ChipLayout::Sm& sm = layout.sms[index];
    sm.box = layout.tiling.tile(layout.chip, index, kSmGap);
    sm.floor = sm.box.inset(size::kLine);
    if (sm.box.w >= kLeastNamedSm.x && sm.box.h >= kLeastNamedSm.y) sm.label = sm.floor.cut_top(size::kTextRow);
    sm.strip = Rect{sm.floor}.cut_bottom(size::kTight);
    if (layout.shared_mark == SharedMark::CommonStrip) sm.floor.cut_bottom(size::kRadius);
    sm.residents = rest.first(std::ranges::upper_bound(rest, sm.number, {}, &Resident::sm) - rest.begin());
    rest = rest.subspan(sm.residents.size());
    // Measured times can overlap by more blocks than there is room for. An SM shows extra slots only while they do.
    sm.slots = sm.residents.empty() ? room : std::max(room, sm.residents.back().slot + 1);
  }
  if (layout.sms.empty()) return;
  const Tiling usual = Tiling::fit(room, layout.sms[0].floor, room <= 4 ? 0.35F : 1);
  const Rect tile = usual.tile(layout.sms[0].floor, 0, 0);
  for (ChipLayout::Sm& sm : layout.sms) {
    sm.tiling = {usual.columns, divide_up(sm.slots, usual.columns)};
    sm.gap = std::min(tile.w, tile.h) >= 2.8F * pixel ? pixel : 0;
  }
}

ChipLayout::ArrayBar place_array(const Navigator& navigator, const ArrayTraffic& traffic, Rect area) {
  const Launch& launch = *navigator.launch();
  ChipLayout::ArrayBar placed{.traffic = traffic, .bar = area.cut_top(kBarHeight)};
  area.cut_top(size::kLine);
  placed.name = area.cut_top(size::kTextRow);
  placed.note = area;
  const Rect bar = placed.bar;
  const bool both = traffic.load_sectors != 0 && traffic.store_sectors != 0;
  for (std::size_t i = 0; launch.footprints && i < launch.footprints->arrays.size(); ++i) {
    if (launch.footprints->arrays[i].array != traffic.array || navigator.schedule() == nullptr) continue;
    const FootprintCells cells(navigator.kernel(), launch.arrays[traffic.array]);
    if (traffic.load_sectors != 0) placed.flows.push_back({both ? bar.row(0, 2, 2) : bar, bar.y, false, cells, i});
    if (traffic.store_sectors != 0) placed.flows.push_back({both ? bar.row(1, 2, 2) : bar, bar.y, true, cells, i});
  }
  return placed;
}

void place_arrays(ChipLayout& layout, const Navigator& navigator) {
  const std::optional<Counts>& counts = navigator.launch()->counts;
  std::vector<ArrayTraffic> arrays = counts ? counts->traffic : std::vector<ArrayTraffic>{};
  const auto total = [](const ArrayTraffic& traffic) { return traffic.load_sectors + traffic.store_sectors; };
  std::erase_if(arrays, [&](const ArrayTraffic& traffic) { return total(traffic) == 0; });
  Rect area = layout.arrays_area;
  if (arrays.size() > kMaxArrays) {
    std::ranges::stable_sort(arrays, std::greater{}, total);
    layout.left_out_note = area.cut_right(3 * size::kControl);
    layout.arrays_left_out = arrays.size() - kMaxArrays;
    arrays.resize(kMaxArrays);
  }
  std::ranges::sort(arrays, {}, [](const ArrayTraffic& t) { return std::pair(t.store_sectors != 0, t.array); });
  for (std::size_t i = 0; i < arrays.size(); ++i)
    layout.arrays.push_back(place_array(navigator, arrays[i], area.column(i, arrays.size(), size::kPad)));
}

}  // namespace

ChipLayout ChipLayout::of(const Navigator& navigator, Rect area, const ScreenMetrics& metrics) {
  ChipLayout layout{.title = area.cut_top(size::kHeading)};
  area.cut_top(size::kLine);
  layout.arrays_area = area.cut_bottom(kArraysHeight);
  area.cut_bottom(kFlowHeight);
  layout.sms = sms_to_show(navigator);
  layout.tiling = Tiling::fit(layout.sms.size(), area, kSmAspect);
  layout.chip = area.centered(std::min(area.w, layout.tiling.columns * kMaxSmWidth), area.h);
  place_sms(layout, navigator, metrics.pixel);
  place_arrays(layout, navigator);
  return layout;
}

const Resident* ChipLayout::Sm::resident_at(Point point) const {
  const auto index = index_at(point, residents.size(), [this](std::uint32_t i) { return slot(residents[i].slot); });
  return index ? &residents[*index] : nullptr;
}

std::uint32_t ChipLayout::place_of(std::uint32_t sm) const {
  return static_cast<std::uint32_t>(std::ranges::lower_bound(sms, sm, {}, &Sm::number) - sms.begin());
}

std::optional<std::uint32_t> ChipLayout::sm_at(Point point) const {
  return index_at(point, sms.size(), [this](std::uint32_t sm) { return sms[sm].box; });
}

Response respond(const ChipLayout& layout, const Navigator& navigator, const Mouse& mouse) {
  const std::optional<Point> point = mouse.point();
  if (!point) return {};
  if (index_at(*point, layout.arrays.size(), [&](std::uint32_t i) { return layout.arrays[i].bar; })) {
    return {
        "The array in up to 64 parts; of two stripes, the upper is for loads and the lower for stores. Bright: touched "
        "by a running block. Dim: by a finished one. Boldest: by the selected block. The curves are a sample of these "
        "links."};
  }
  const std::optional<std::uint32_t> index = layout.sm_at(*point);
  if (!index) return {};
  const ChipLayout::Sm& sm = layout.sms[*index];
  if (const Resident* resident = sm.resident_at(*point)) {
    return Response::of(
        fmt::format("Block {} on SM {}", position_text(navigator.launch()->begin.grid, resident->block), sm.number),
        mouse.clicked, action::SelectBlock{resident->block});
  }
  return {fmt::format("SM {}{}", sm.number,
                      navigator.schedule() != nullptr ? ": " + counted(sm.residents.size(), "block") : "")};
}

}  // namespace wg::viz
