#include "viz/views/gpu/chip_picture.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <initializer_list>
#include <string>

#include "core/explain/wording.h"
#include "viz/model/gpu/chip_layout.h"
#include "viz/views/answer.h"
#include "viz/widgets/controls.h"

namespace wg::viz {
namespace {

constexpr float kMinGaugeHeight = 11;
/// Narrower than this, the heading keeps to the essentials.
constexpr float kMinWideWidth = 1000;
/// A column of SMs can touch every part of an array; more curves than this only hide one another.
constexpr int kCurvesPerColumn = 2;
constexpr int kCurvesOfSelection = 8;
constexpr double kTrafficPulsesPerSecond = 0.7;

void paint_resident(const Frame& frame, const Resident& resident, Rect slot, bool shared_inside) {
  Canvas& canvas = frame.canvas;
  if (shared_inside) {
    canvas.fill(slot.cut_bottom(slot.h / 5), frame.theme.shared, size::kHair);
    slot.cut_bottom(size::kHair);
  }
  const Color color = resident.block == frame.selection().block ? frame.theme.accent : frame.theme.running;
  const Rect whole = slot;
  // Where there is room to see it, a block fills up as its time on the SM passes.
  if (slot.h >= kMinGaugeHeight) {
    canvas.fill(slot, color.toward(frame.theme.odd_warp, 0.62F), size::kHair);
    slot = slot.cut_bottom(slot.h * resident.progress);
  }
  canvas.fill(slot, color, size::kHair);
  if (whole.h >= font::kTiny.size)
    cell_label(canvas, whole, position_text(frame.launch().begin.grid, resident.block), frame.theme.on_color);
}

/// Neighbouring slots that are taken make one piece.
void paint_shared_strip(const Frame& frame, const ChipLayout::Sm& sm) {
  const std::span<const Resident> residents = sm.residents;
  for (std::size_t first = 0, last = 0; first < residents.size(); first = ++last) {
    while (last + 1 < residents.size() && residents[last + 1].slot == residents[last].slot + 1) ++last;
    frame.canvas.fill(
        sm.strip.span(fraction(residents[first].slot, sm.slots), fraction(residents[last].slot + 1, sm.slots)),
        frame.theme.shared);
  }
}

void paint_sm(const Frame& frame, const ChipLayout::Sm& sm, SharedMark shared_mark) {
  Canvas& canvas = frame.canvas;
  const bool shared_inside = shared_mark == SharedMark::InEachBlock;
  canvas.fill(sm.box, sm.residents.empty() ? frame.theme.raised : frame.theme.busy_sm, size::kCellRadius);
  if (!sm.label.empty())
    canvas.text(sm.label, fmt::format("SM {}", sm.number), font::kSmall, frame.theme.text, Align::Center);
  auto resident = sm.residents.begin();
  for (std::uint32_t slot = 0; slot < sm.slots; ++slot) {
    const Rect rect = sm.slot(slot);
    const bool is_taken = resident != sm.residents.end() && resident->slot == slot;
    if (!is_taken || shared_inside) canvas.fill(rect, frame.theme.panel);
    if (is_taken) paint_resident(frame, *resident++, rect, shared_inside);
  }
  if (shared_mark == SharedMark::CommonStrip) paint_shared_strip(frame, sm);
}

void paint_curves(const Frame& frame, const ChipLayout::Flow& flow, Point port, std::uint64_t parts, bool selected) {
  const int count = std::popcount(parts);
  const int most = selected ? kCurvesOfSelection : kCurvesPerColumn;
  const int step = divide_up(count, most);
  // Each column starts elsewhere, so that together they reach all the parts and their pulses do not march in step.
  const int seed = static_cast<int>(port.x);
  for (int rank = 0; parts != 0; parts &= parts - 1, ++rank) {
    const int part = std::countr_zero(parts);
    if (rank % step != seed % step || std::cmp_greater_equal(part, flow.cells.count())) continue;
    const Point end{flow.part(part).center().x, flow.top};
    const double cycle = frame.navigator.played_seconds() * kTrafficPulsesPerSecond + (seed + part) * 0.618;
    const auto pulse = static_cast<float>(std::fmod(cycle, selected ? 1.3 : 2.6));
    frame.canvas.curve(flow.stores ? port : end, flow.stores ? end : port,
                       selected ? frame.theme.selection.faded(0.85F) : frame.theme.global.faded(0.26F),
                       selected ? 2 : size::kHair, pulse);
  }
}

void paint_flow(const Frame& frame, const ChipLayout& chip, const ChipLayout::Flow& flow) {
  const Footprints& footprints = *frame.launch().footprints;
  const Footprint& footprint = footprints.arrays[flow.footprint];
  std::vector<std::uint64_t> by_column(chip.tiling.columns);
  std::uint64_t active = 0;
  std::optional<Resident> selected;
  for (const Resident& resident : frame.navigator.moment().residents) {
    const std::uint64_t parts = flow.of(parts_of(footprints, footprint, resident.block));
    by_column[chip.place_of(resident.sm) % chip.tiling.columns] |= parts;
    active |= parts;
    if (resident.block == frame.selection().block) selected = resident;
  }
  active = flow.cells.of(active);
  const std::uint64_t own = selected ? flow.cells.of(flow.of(parts_of(footprints, footprint, selected->block))) : 0;
  const std::uint64_t reached =
      flow.cells.of(flow.of(frame.navigator.schedule()->reached_by(flow.footprint, frame.navigator.time())));
  for (int part = 0; std::cmp_less(part, flow.cells.count()); ++part) {
    const auto has = [part](std::uint64_t parts) { return ((parts >> part) & 1U) != 0; };
    if (!has(reached)) continue;
    Rect cell = flow.part(part);
    cell.cut_right(frame.canvas.pixel());
    const Color color = has(active) ? frame.theme.global : frame.theme.finished;
    frame.canvas.fill(cell, has(own) ? frame.theme.selection : color);
  }
  for (std::uint32_t column = 0; column < by_column.size(); ++column) {
    paint_curves(frame, flow, chip.port(column), flow.cells.of(by_column[column]), false);
  }
  if (selected) paint_curves(frame, flow, chip.port(chip.place_of(selected->sm) % chip.tiling.columns), own, true);
}

void paint_array(const Frame& frame, const ChipLayout& chip, const ChipLayout::ArrayBar& placed) {
  Canvas& canvas = frame.canvas;
  const ArrayTraffic& traffic = placed.traffic;
  const Array& array = frame.launch().arrays[traffic.array];
  canvas.fill(placed.bar, frame.theme.waiting, size::kCellRadius);
  for (const ChipLayout::Flow& flow : placed.flows) paint_flow(frame, chip, flow);

  const bool both = traffic.load_sectors != 0 && traffic.store_sectors != 0;
  Rect name = placed.name;
  name.cut_left(fitted_text(canvas, name, array.name, font::kLargeCode, frame.theme.global) + size::kGap);
  // Each is the first wording that fits.
  const auto write = [&](Rect rect, std::initializer_list<std::string> wordings, Color color) {
    const auto* fitting = std::ranges::find_if(
        wordings, [&](const std::string& text) { return canvas.text_width(text, font::kSmall) <= rect.w; });
    if (fitting != wordings.end()) canvas.text(rect, *fitting, font::kSmall, color);
  };
  const std::string bytes = bytes_text(array.bytes);
  write(name, {"global, " + bytes + (array.type.empty() ? "" : " of " + array.type), "global, " + bytes, bytes},
        frame.theme.muted);
  const char* deed = traffic.load_sectors != 0 ? "loaded" : "stored";
  const std::uint64_t sectors = traffic.load_sectors + traffic.store_sectors;
  if (!frame.is_drawer_open) {
    write(placed.note, {both ? "loaded and stored" : deed}, frame.theme.muted);
  } else if (both) {
    write(placed.note,
          {fmt::format("{} sectors loaded, {} stored", grouped(traffic.load_sectors), grouped(traffic.store_sectors)),
           fmt::format("{} sectors in all", abbreviated(sectors))},
          frame.theme.text);
  } else {
    write(placed.note,
          {fmt::format("{} {}", counted(sectors, "sector"), deed),
           fmt::format("{} sectors {}", abbreviated(sectors), deed), abbreviated(sectors) + " sectors"},
          frame.theme.text);
  }
}

void paint_chip_title(const Frame& frame, Rect title, std::size_t shown) {
  const LaunchBegin& begin = frame.launch().begin;
  std::string note = "where the blocks run is not known";
  if (frame.navigator.schedule() != nullptr) {
    note = begin.occupancy ? fmt::format("room for {} each; a block never spans two",
                                         counted(begin.occupancy->blocks_per_sm, "block"))
                           : "a block never spans two";
    if (title.w < kMinWideWidth) {
      note = begin.occupancy ? fmt::format("room for {} each", counted(begin.occupancy->blocks_per_sm, "block")) : "";
    } else if (uses_shared(begin)) {
      constexpr std::string_view kLabel = "a block's shared memory";
      Rect key = title.cut_right(frame.canvas.text_width(kLabel, font::kSmall) + font::kTitle.size);
      legend(frame.canvas, key, frame.theme.shared, kLabel);
    }
  }
  const std::string all = counted(frame.device().sm_count, frame.device().simulated ? "simulated SM" : "SM");
  heading(frame.canvas, title, shown == frame.device().sm_count ? all : fmt::format("{} of {}", shown, all), note);
}

void paint(const Frame& frame, const ChipLayout& layout) {
  Canvas& canvas = frame.canvas;
  paint_chip_title(frame, layout.title, layout.sms.size());
  for (const ChipLayout::Sm& sm : layout.sms) paint_sm(frame, sm, layout.shared_mark);
  if (const auto sm = frame.navigator.selected_sm())
    canvas.outline(layout.sms[layout.place_of(*sm)].box.inset(-2), frame.theme.accent, size::kTight, size::kLine);
  if (layout.arrays.empty()) {
    canvas.text(layout.arrays_area, "No global memory traffic was counted", font::kSmall, frame.theme.muted,
                Align::Center);
  }
  if (Rect note = layout.left_out_note; layout.arrays_left_out != 0) {
    canvas.paragraph(note, fmt::format("and {} with less traffic", layout.arrays_left_out), font::kSmall,
                     frame.theme.muted, Align::Right);
  }
  for (const ChipLayout::ArrayBar& array : layout.arrays) paint_array(frame, layout, array);
}

}  // namespace

void draw_chip_picture(const Frame& frame, Rect area) {
  const ChipLayout layout = ChipLayout::of(frame.navigator, area, frame.canvas.metrics());
  paint(frame, layout);
  answer(frame, respond(layout, frame.navigator, frame.canvas.mouse()));
}

}  // namespace wg::viz
