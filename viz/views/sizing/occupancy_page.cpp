#include "viz/views/sizing/occupancy_page.h"

#include <fmt/format.h>

#include "viz/model/playback/launch_axis.h"
#include "viz/views/sizing/limiter_band.h"
#include "viz/views/sizing/sizing_tabs.h"
#include "viz/widgets/plot.h"

namespace wg::viz {
namespace {

constexpr float kCurvesHeight = 340;
constexpr float kBandHeight = 28;
constexpr float kNameWidth = 220;
constexpr float kUseWidth = 250;
constexpr float kMarker = 16;
constexpr std::uint64_t kKiB = 1024;
constexpr std::uint64_t kMaxSamples = 256;
constexpr std::uint64_t kMaxCells = 128;

/// "H100" for "NVIDIA H100 80GB HBM3".
std::string short_gpu_name(std::string_view name) {
  for (const std::string_view brand : {"NVIDIA ", "GeForce ", "Tesla "}) {
    if (name.starts_with(brand)) name.remove_prefix(brand.size());
  }
  if (name.find("GB") != std::string_view::npos) name = name.substr(0, name.find_first_of(" -"));
  return std::string(name);
}

struct Supply {
  Resource resource;
  const char* name;
  std::uint64_t each;  ///< What one block takes.
  std::uint64_t capacity;
};

/// Each resident block has its colour in every row, and the first that does not fit is hatched.
void draw_supply(const Frame& frame, Rect row, const Supply& supply, const Occupancy& occupancy) {
  Canvas& canvas = frame.canvas;
  const bool limits = std::ranges::count(occupancy.limited_by, supply.resource) != 0;
  const std::uint64_t used = occupancy.blocks_per_sm * supply.each;
  const auto amount = [&](std::uint64_t number) {
    return supply.resource == Resource::SharedMemory ? bytes_text(number) : grouped(number);
  };
  const Rect name = row.cut_left(kNameWidth).centered(kNameWidth, 2 * size::kTextRow);
  canvas.text(name.row(0, 2), supply.name, font::kTitle,
              limits ? resource_color(frame.theme, supply.resource) : frame.theme.text);
  canvas.text(name.row(1, 2), amount(supply.each) + " a block", font::kSmall, frame.theme.muted);
  const Rect use = row.cut_right(kUseWidth).centered(kUseWidth, 2 * size::kTextRow);
  canvas.text(use.row(0, 2), fmt::format("{} of {}", amount(used), amount(supply.capacity)), font::kBody,
              frame.theme.text, Align::Right);
  canvas.text(use.row(1, 2), limits ? "no room for another" : "", font::kSmallBold,
              resource_color(frame.theme, supply.resource), Align::Right);

  canvas.fill(row, frame.theme.background, size::kCellRadius);
  const auto part = [&](std::uint64_t block) {
    return row.span(fraction(block * supply.each, supply.capacity),
                    fraction((block + 1) * supply.each, supply.capacity));
  };
  for (std::uint32_t block = 0; block < occupancy.blocks_per_sm; ++block) {
    Rect cell = part(block);
    if (cell.w > size::kTight) cell.cut_right(size::kHair);
    canvas.fill(cell, frame.theme.owner(block), size::kCellRadius);
    if (supply.resource != Resource::Warps) cell_label(canvas, cell, std::to_string(block + 1), frame.theme.on_color);
  }
  if (limits) canvas.hatch(part(occupancy.blocks_per_sm), frame.theme.half(frame.theme.waste), size::kCellRadius);
  const bool is_countable = supply.resource == Resource::Warps || supply.resource == Resource::Blocks;
  for (std::uint64_t cell = 1; is_countable && cell < supply.capacity && supply.capacity <= kMaxCells; ++cell) {
    const float at = fraction(cell, supply.capacity);
    canvas.fill(row.span(at, at).centered(size::kHair, row.h), frame.theme.panel);
  }
}

void draw_sm(const Frame& frame, Rect area, const Device& device, const BlockNeeds& needs) {
  Canvas& canvas = frame.canvas;
  const Occupancy occupancy = occupancy_on(device, needs);
  const std::string note = fmt::format(
      "Calculated for compute capability {}.{}, rounded up as the hardware does. The system reserves {} of "
      "shared memory a block; over 48 KiB needs an opt-in.",
      device.compute_major, device.compute_minor, bytes_text(device.reserved_shared_bytes));
  Rect foot = area.cut_bottom(canvas.paragraph_height(note, font::kSmall, area.w));
  canvas.paragraph(foot, note, font::kSmall, frame.theme.muted);
  const std::array<Supply, 4> supplies{
      {{Resource::Warps, "Warp slots", warps_in({needs.threads, 1, 1}), device.warps_per_sm},
       {Resource::Registers, "Registers", occupancy.registers_per_block, device.registers_per_sm},
       {Resource::SharedMemory, "Shared memory", occupancy.shared_bytes_per_block, occupancy.shared_bytes_per_sm},
       {Resource::Blocks, "Block slots", 1, device.blocks_per_sm}}};
  area = area.inset(0, size::kGap);
  for (std::size_t i = 0; i < supplies.size(); ++i)
    draw_supply(frame, area.row(i, supplies.size(), size::kGap), supplies[i], occupancy);
}

/// One of a block's needs, as `count` values from `first` on.
struct Axis {
  const char* title;
  std::string value_text;
  std::uint64_t value;
  std::uint64_t first;
  std::uint64_t step;
  std::size_t count;
  std::uint64_t tick;
  std::uint64_t tick_unit;
  void (*set)(BlockNeeds& needs, std::uint64_t value);
};

void draw_axis(const Frame& frame, Rect area, const Device& device, const BlockNeeds& needs, const Axis& axis) {
  Canvas& canvas = frame.canvas;
  fact(canvas, area.cut_top(size::kControl), axis.title, axis.value_text, font::kLarge, frame.theme.text);
  const auto needs_at = [&](std::size_t index) {
    BlockNeeds other = needs;
    axis.set(other, axis.first + index * axis.step);
    return other;
  };
  Curve curve{.count = axis.count,
              .color = frame.theme.accent,
              .y_ticks = {{0, "0"}, {0.5, "50%"}, {1, "100%"}},
              .band_height = kBandHeight};
  std::vector<std::optional<Resource>> limiters;
  for (std::size_t i = 0; i < axis.count; ++i) {
    const Occupancy occupancy = occupancy_on(device, needs_at(i));
    curve.add(i, warp_share(device, occupancy, needs_at(i).threads));
    limiters.push_back(limiter_of(occupancy));
    if (const std::uint64_t value = axis.first + i * axis.step; value % axis.tick == 0)
      curve.x_ticks.push_back({static_cast<double>(i), std::to_string(value / axis.tick_unit)});
  }
  const CurveArea plot = curve_plot(canvas, area, curve);
  draw_limiter_band(canvas, plot.band, limiters);
  const double index =
      (static_cast<double>(axis.value) - static_cast<double>(axis.first)) / static_cast<double>(axis.step);
  const Point at = plot.place(std::clamp(index, 0.0, static_cast<double>(axis.count - 1)),
                              warp_share(device, occupancy_on(device, needs), needs.threads));
  canvas.fill({at.x - size::kHair / 2, plot.area.y, size::kHair, plot.area.h}, frame.theme.selection);
  canvas.fill(Rect{at.x, at.y, 0, 0}.centered(kMarker, kMarker), frame.theme.selection, kMarker);
  if (const Pointer pointer = canvas.pointer(area); pointer.dragging)
    frame.ask(action::Calculate{needs_at(plot.index_at(pointer.position.x))});
}

}  // namespace

ViewEntry OccupancyPage::entry() {
  return {.info = {.id = View::Calculator,
                   .name = "Occupancy",
                   .key = 'U',
                   .help = "Occupancy calculator",
                   .axis = &no_axis(),
                   .under_tab = View::Sizing},
          .layout = {.width = ViewWidth::Stage, .room = {1254, 880}},
          .keys = {.inside = calculator_keys()},
          .make = make_page<OccupancyPage>};
}

void OccupancyPage::note_look(const Navigator& navigator, Place& place) const {
  const BlockNeeds needs = navigator.sizing().calculator();
  place.calculator = {needs.threads, needs.registers, static_cast<std::uint32_t>(needs.shared_bytes)};
  if (gpu_ != 0) place.calculator_gpu = profiles_[gpu_ - 1].name;
}

void OccupancyPage::take_look(Navigator& navigator, const Place& place) {
  if (place.calculator) {
    const auto [threads, registers, shared_bytes] = *place.calculator;
    navigator.set_calculator({threads, registers, shared_bytes, navigator.sizing().calculator().carveout});
  }
  // A name that is not on offer here stands for the run's own GPU.
  const auto found = std::ranges::find(profiles_, place.calculator_gpu, &Device::name);
  gpu_ = found == profiles_.end() ? 0 : found - profiles_.begin() + 1;
}

const Device& OccupancyPage::chosen_device(const Frame& frame) const {
  return gpu_ == 0 ? frame.device() : profiles_[gpu_ - 1];
}

Headline OccupancyPage::headline(const Frame& frame) {
  const LaunchBegin& own = frame.navigator.sizing().own().begin;
  if (own.grid.volume() == 0 && own.block.volume() == 0) return {};
  const BlockNeeds needs = frame.navigator.sizing().calculator();
  const Occupancy occupancy = occupancy_on(chosen_device(frame), needs);
  if (occupancy.limited_by.empty()) return {"The toolkit's calculator has no answer for this GPU"};
  if (occupancy.blocks_per_sm == 0)
    return {fmt::format("No block fits, for lack of {}, and it cannot span SMs", limiter_text(occupancy)), Tone::Error};
  return {fmt::format("{} theoretical occupancy: one SM holds {}, limited by {}",
                      percent_text(warp_share(chosen_device(frame), occupancy, needs.threads)),
                      counted(occupancy.blocks_per_sm, "block"), limiter_text(occupancy))};
}

void OccupancyPage::draw(const Frame& frame, Rect area) {
  if (draw_if_unsized(frame, area)) return;
  Rect top = draw_sizing_tabs(frame, area);
  Canvas& canvas = frame.canvas;
  std::vector<std::string> names{"This run's GPU"};
  for (const Device& profile : profiles_) names.push_back(short_gpu_name(profile.name));
  std::vector<const char*> labels(names.size());
  std::ranges::transform(names, labels.begin(), &std::string::c_str);
  gpu_ = choices(canvas, top.cut_right(choices_width(canvas, labels)), labels, gpu_);
  const Device& device = chosen_device(frame);
  const BlockNeeds needs = frame.navigator.sizing().calculator();
  const BlockNeeds kernel = needs_of(frame.device(), frame.navigator.sizing().preview().begin);
  if (needs != kernel && button_at_left(canvas, top, "Reset", Look::Normal, "Back to what the kernel needs"))
    frame.ask(action::Calculate{kernel});

  Rect curves = panel(canvas, area.cut_bottom(kCurvesHeight));
  area.cut_bottom(size::kGap);
  draw_sm(frame, panel(canvas, area), device, needs);
  heading(canvas, curves, "Theoretical occupancy if one need changes", "drag along a curve");
  const std::uint64_t shared_kib = std::min<std::uint64_t>(device.shared_bytes_per_sm / kKiB, kMaxSamples);
  const std::array<Axis, 3> axes{{
      {"Threads a block", grouped(needs.threads), needs.threads, kWarpSize, kWarpSize, kWarpSize, 256, 1,
       [](BlockNeeds& to, std::uint64_t value) { to.threads = static_cast<std::uint32_t>(value); }},
      {"Registers a thread", grouped(needs.registers), needs.registers, 1, 1, kMaxThreadRegisters, 64, 1,
       [](BlockNeeds& to, std::uint64_t value) { to.registers = static_cast<std::uint32_t>(value); }},
      {"Shared memory a block", bytes_text(needs.shared_bytes), needs.shared_bytes, 0, kKiB,
       static_cast<std::size_t>(shared_kib + 1), (shared_kib > 128 ? 48 : 16) * kKiB, kKiB,
       [](BlockNeeds& to, std::uint64_t value) { to.shared_bytes = value; }},
  }};
  for (std::size_t i = 0; i < axes.size(); ++i)
    draw_axis(frame, curves.column(i, axes.size(), size::kTextRow), device, needs, axes[i]);
}

}  // namespace wg::viz
