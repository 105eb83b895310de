#include "viz/views/gpu/chip_picture.h"

#include <fmt/format.h>

#include <bit>
#include <cmath>

#include "core/explain/wording.h"
#include "viz/model/cell_layout.h"
#include "viz/model/gpu/footprint_cells.h"
#include "viz/widgets/controls.h"

namespace wg::viz {
namespace {

constexpr float kFlowHeight = 72;
constexpr float kBarHeight = 30;
constexpr float kArraysHeight = kBarHeight + 2 * size::kTextRow;
constexpr float kSmGap = 4;
constexpr float kSmAspect = 0.7F;
constexpr float kMinGaugeHeight = 11;
constexpr float kMaxSmWidth = 150;
/// Narrower than this, the heading keeps to the essentials.
constexpr float kMinWideWidth = 780;
constexpr std::size_t kMaxArrays = 4;
/// A column of SMs can touch every part of an array; more curves than this only hide one another.
constexpr int kCurvesPerColumn = 2;
constexpr int kCurvesOfSelection = 8;
constexpr double kPulsesPerSecond = 0.7;

struct Chip {
  Rect area;
  Tiling tiling;

  [[nodiscard]] Rect sm(std::uint32_t index) const { return tiling.tile(area, index, kSmGap); }
  [[nodiscard]] Point port(std::uint32_t column) const { return {sm(column).center().x, area.bottom() + size::kHair}; }
};

void draw_resident(const Frame& frame, const Resident& resident, Rect slot, bool shared_inside) {
  Canvas& canvas = frame.canvas;
  const Pointer pointer = canvas.pointer(slot);
  if (pointer.hovered) {
    canvas.set_tooltip(
        fmt::format("Block {} on SM {}", position_text(frame.launch().begin.grid, resident.block), resident.sm));
  }
  if (pointer.clicked) frame.ask(action::SelectBlock{resident.block});
  if (shared_inside) {
    canvas.fill(slot.cut_bottom(slot.h / 5), frame.theme.shared, size::kHair);
    slot.cut_bottom(size::kHair);
  }
  const Color color = resident.block == frame.selection().block ? frame.theme.accent : frame.theme.running;
  // Where there is room to see it, a block fills up as its time on the SM passes.
  if (slot.h >= kMinGaugeHeight) {
    canvas.fill(slot, color.toward(frame.theme.odd_warp, 0.62F), size::kHair);
    slot = slot.cut_bottom(slot.h * resident.progress);
  }
  canvas.fill(slot, color, size::kHair);
}

/// Neighbouring slots that are taken make one piece.
void draw_shared_strip(const Frame& frame, std::span<const Resident> residents, std::uint32_t slots, Rect strip) {
  for (std::size_t first = 0, last = 0; first < residents.size(); first = ++last) {
    while (last + 1 < residents.size() && residents[last + 1].slot == residents[last].slot + 1) ++last;
    frame.canvas.fill(strip.span(fraction(residents[first].slot, slots), fraction(residents[last].slot + 1, slots)),
                      frame.theme.shared);
  }
}

void draw_sms(const Frame& frame, const Chip& chip) {
  Canvas& canvas = frame.canvas;
  const LaunchBegin& begin = frame.launch().begin;
  const ScheduleIndex* schedule = frame.navigator.schedule();
  const std::uint32_t room = std::max(1U, begin.occupancy ? begin.occupancy->blocks_per_sm : 0);
  // Measured times can overlap by more blocks than there is room for. An SM shows extra slots only while they do.
  std::vector<std::uint32_t> slots(frame.device().sm_count, room);
  std::vector<std::uint32_t> resident_counts(slots.size());
  for (const Resident& resident : frame.navigator.moment().residents) {
    ++resident_counts[resident.sm];
    slots[resident.sm] = std::max(slots[resident.sm], resident.slot + 1);
  }
  // Blocks too small to show their own shared memory get a common strip, one part each.
  const bool common_strip = uses_shared(begin) && room > 4;
  const auto inside = [&](std::uint32_t sm) { return chip.sm(sm).inset(size::kLine); };
  const auto floor_of = [&](std::uint32_t sm) {
    Rect rect = inside(sm);
    if (common_strip) rect.cut_bottom(size::kRadius);
    return rect;
  };
  const Tiling usual = Tiling::fit(room, floor_of(0), room <= 4 ? 0.35F : 1);
  const Rect tile = usual.tile(floor_of(0), 0, 0);
  const float gap = std::min(tile.w, tile.h) >= 2.8F * canvas.pixel() ? canvas.pixel() : 0;
  const bool shared_inside = uses_shared(begin) && !common_strip;

  std::span<const Resident> rest = frame.navigator.moment().residents;
  for (std::uint32_t sm = 0; sm < slots.size(); ++sm) {
    canvas.fill(chip.sm(sm), resident_counts[sm] != 0 ? frame.theme.busy_sm : frame.theme.raised, size::kCellRadius);
    if (canvas.pointer(chip.sm(sm)).hovered)
      canvas.set_tooltip(
          fmt::format("SM {}{}", sm, schedule != nullptr ? ": " + counted(resident_counts[sm], "block") : ""));
    const std::span<const Resident> residents = rest.first(resident_counts[sm]);
    rest = rest.subspan(residents.size());
    const Tiling tiling{usual.columns, divide_up(slots[sm], usual.columns)};
    const Rect floor = floor_of(sm);
    auto resident = residents.begin();
    for (std::uint32_t slot = 0; slot < slots[sm]; ++slot) {
      const Rect rect = tiling.tile(floor, slot, gap);
      const bool is_taken = resident != residents.end() && resident->slot == slot;
      if (!is_taken || shared_inside) canvas.fill(rect, frame.theme.panel);
      if (is_taken) draw_resident(frame, *resident++, rect, shared_inside);
    }
    if (common_strip) draw_shared_strip(frame, residents, slots[sm], inside(sm).cut_bottom(size::kTight));
  }
  if (const auto sm = frame.navigator.selected_sm()) {
    canvas.outline(chip.sm(*sm).inset(-2), frame.theme.accent, size::kTight, size::kLine);
  }
}

/// One direction of one array's traffic, and its stripe of the array's bar.
struct Flow {
  Rect stripe;
  float top = 0;
  bool stores = false;
  FootprintCells cells;

  [[nodiscard]] std::uint64_t of(Parts parts) const { return stores ? parts.stores : parts.loads; }
  [[nodiscard]] Rect part(int index) const { return stripe.column(index, cells.count()); }
};

void draw_curves(const Frame& frame, const Flow& flow, Point port, std::uint64_t parts, bool selected) {
  const int count = std::popcount(parts);
  const int most = selected ? kCurvesOfSelection : kCurvesPerColumn;
  const int step = divide_up(count, most);
  // Each column starts elsewhere, so that together they reach all the parts and their pulses do not march in step.
  const int seed = static_cast<int>(port.x);
  for (int rank = 0; parts != 0; parts &= parts - 1, ++rank) {
    const int part = std::countr_zero(parts);
    if (rank % step != seed % step || std::cmp_greater_equal(part, flow.cells.count())) continue;
    const Point end{flow.part(part).center().x, flow.top};
    const double cycle = frame.navigator.played_seconds() * kPulsesPerSecond + (seed + part) * 0.618;
    const auto pulse = static_cast<float>(std::fmod(cycle, selected ? 1.3 : 2.6));
    frame.canvas.curve(flow.stores ? port : end, flow.stores ? end : port,
                       selected ? frame.theme.selection.faded(0.85F) : frame.theme.global.faded(0.26F),
                       selected ? 2 : size::kHair, pulse);
  }
}

void draw_flow(const Frame& frame, const Chip& chip, const Flow& flow, std::size_t footprint_index) {
  const Footprints& footprints = *frame.launch().footprints;
  const Footprint& footprint = footprints.arrays[footprint_index];
  std::vector<std::uint64_t> by_column(chip.tiling.columns);
  std::uint64_t active = 0;
  std::optional<Resident> selected;
  for (const Resident& resident : frame.navigator.moment().residents) {
    const std::uint64_t parts = flow.of(parts_of(footprints, footprint, resident.block));
    by_column[resident.sm % chip.tiling.columns] |= parts;
    active |= parts;
    if (resident.block == frame.selection().block) selected = resident;
  }
  active = flow.cells.of(active);
  const std::uint64_t own = selected ? flow.cells.of(flow.of(parts_of(footprints, footprint, selected->block))) : 0;
  const std::uint64_t reached =
      flow.cells.of(flow.of(frame.navigator.schedule()->reached_by(footprint_index, frame.navigator.time())));
  for (int part = 0; std::cmp_less(part, flow.cells.count()); ++part) {
    const auto has = [part](std::uint64_t parts) { return ((parts >> part) & 1U) != 0; };
    if (!has(reached)) continue;
    Rect cell = flow.part(part);
    cell.cut_right(frame.canvas.pixel());
    const Color color = has(active) ? frame.theme.global : frame.theme.finished;
    frame.canvas.fill(cell, has(own) ? frame.theme.selection : color);
  }
  for (std::uint32_t column = 0; column < by_column.size(); ++column) {
    draw_curves(frame, flow, chip.port(column), flow.cells.of(by_column[column]), false);
  }
  if (selected) draw_curves(frame, flow, chip.port(selected->sm % chip.tiling.columns), own, true);
}

void draw_array(const Frame& frame, const Chip& chip, const ArrayTraffic& traffic, Rect area) {
  Canvas& canvas = frame.canvas;
  const Launch& launch = frame.launch();
  const Array& array = launch.arrays[traffic.array];
  const Rect bar = area.cut_top(kBarHeight);
  canvas.fill(bar, frame.theme.waiting, size::kCellRadius);
  if (canvas.pointer(bar).hovered) {
    canvas.set_tooltip(
        "The array in up to 64 parts; of two stripes, the upper is for loads and the lower for stores. Bright: touched "
        "by a running block. Dim: by a finished one. Boldest: by the selected block. The curves are a sample of these "
        "links.");
  }
  const bool both = traffic.load_sectors != 0 && traffic.store_sectors != 0;
  for (std::size_t i = 0; launch.footprints && i < launch.footprints->arrays.size(); ++i) {
    if (launch.footprints->arrays[i].array != traffic.array || frame.navigator.schedule() == nullptr) continue;
    const FootprintCells cells(frame.navigator.kernel(), array);
    if (traffic.load_sectors != 0) draw_flow(frame, chip, {both ? bar.row(0, 2, 2) : bar, bar.y, false, cells}, i);
    if (traffic.store_sectors != 0) draw_flow(frame, chip, {both ? bar.row(1, 2, 2) : bar, bar.y, true, cells}, i);
  }

  area.cut_top(size::kLine);
  Rect name = area.cut_top(size::kTextRow);
  name.cut_left(canvas.text(name, array.name, font::kLargeCode, frame.theme.global) + size::kGap);
  std::string size_text = fmt::format("global, {}", bytes_text(array.bytes));
  if (const std::string typed = fmt::format("{} of {}", size_text, array.type);
      !array.type.empty() && canvas.text_width(typed, font::kSmall) <= name.w) {
    size_text = typed;
  }
  canvas.text(name, size_text, font::kSmall, frame.theme.muted);
  const std::string moved =
      both ? fmt::format("{} sectors loaded, {} stored", grouped(traffic.load_sectors), grouped(traffic.store_sectors))
           : fmt::format("{} {}", counted(traffic.load_sectors + traffic.store_sectors, "sector"),
                         traffic.load_sectors != 0 ? "loaded" : "stored");
  fitted_text(canvas, area, moved, font::kSmall, frame.theme.text);
}

void draw_arrays(const Frame& frame, const Chip& chip, Rect area) {
  const std::optional<Counts>& counts = frame.launch().counts;
  std::vector<ArrayTraffic> arrays = counts ? counts->traffic : std::vector<ArrayTraffic>{};
  const auto total = [](const ArrayTraffic& traffic) { return traffic.load_sectors + traffic.store_sectors; };
  std::erase_if(arrays, [&](const ArrayTraffic& traffic) { return total(traffic) == 0; });
  if (arrays.empty()) {
    frame.canvas.text(area, "No global memory traffic was counted", font::kSmall, frame.theme.muted, Align::Center);
  }
  if (arrays.size() > kMaxArrays) {
    std::ranges::stable_sort(arrays, std::greater{}, total);
    Rect rest = area.cut_right(2 * size::kControl);
    frame.canvas.paragraph(rest, fmt::format("and {} with less traffic", arrays.size() - kMaxArrays), font::kTiny,
                           frame.theme.muted, Align::Right);
    arrays.resize(kMaxArrays);
  }
  std::ranges::sort(arrays, {}, [](const ArrayTraffic& t) { return std::pair(t.store_sectors != 0, t.array); });
  for (std::size_t i = 0; i < arrays.size(); ++i)
    draw_array(frame, chip, arrays[i], area.column(i, arrays.size(), size::kPad));
}

}  // namespace

void draw_chip_picture(const Frame& frame, Rect area) {
  const LaunchBegin& begin = frame.launch().begin;
  const std::uint32_t sm_count = frame.device().sm_count;
  std::string note = "where the blocks run is not known";
  Rect title = area.cut_top(size::kHeading);
  if (frame.navigator.schedule() != nullptr) {
    note = begin.occupancy ? fmt::format("room for {} each; a block never spans two",
                                         counted(begin.occupancy->blocks_per_sm, "block"))
                           : "a block never spans two";
    if (area.w < kMinWideWidth) {
      note = begin.occupancy ? fmt::format("room for {} each", counted(begin.occupancy->blocks_per_sm, "block")) : "";
    } else if (uses_shared(begin)) {
      constexpr std::string_view kLabel = "a block's shared memory";
      Rect key = title.cut_right(frame.canvas.text_width(kLabel, font::kSmall) + font::kTitle.size);
      legend(frame.canvas, key, frame.theme.shared, kLabel);
    }
  }
  heading(frame.canvas, title, counted(sm_count, frame.device().simulated ? "simulated SM" : "SM"), note);
  area.cut_top(size::kLine);
  const Rect arrays = area.cut_bottom(kArraysHeight);
  area.cut_bottom(kFlowHeight);
  const Tiling tiling = Tiling::fit(sm_count, area, kSmAspect);
  const Chip chip{area.centered(std::min(area.w, tiling.columns * kMaxSmWidth), area.h), tiling};
  draw_sms(frame, chip);
  draw_arrays(frame, chip, arrays);
}

}  // namespace wg::viz
