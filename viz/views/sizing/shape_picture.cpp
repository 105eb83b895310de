#include "viz/views/sizing/shape_picture.h"

#include <fmt/format.h>

#include <bit>
#include <cmath>

#include "core/analysis/costs/shapes.h"
#include "core/explain/comparison.h"
#include "viz/widgets/controls.h"

namespace wg::viz {
namespace {

/// The field reaches a little past 1,024 threads, so that the limit can be crossed by hand.
constexpr Dim3 kLeastRoom{66, 36, 12};
constexpr std::uint32_t kFineSizes = 8;
constexpr float kHandle = 20;
constexpr float kStackWidth = 44;
constexpr float kLabelWidth = 170;
constexpr float kLimitBarHeight = 44;
constexpr std::uint64_t kMaxDrawnWaves = 48;
constexpr std::size_t kMaxDrawnLimits = 2;

std::uint32_t room_for(std::uint32_t size, std::uint32_t least) {
  return size <= least ? least : std::bit_ceil(std::min(size, 1U << 20)) / 8 * 9;
}

/// How many cells lie between the start of an axis and the mouse.
std::uint32_t cells_to(float offset, float pitch) {
  return static_cast<std::uint32_t>(std::clamp(std::round(offset / pitch), 1.0F, 4096.0F));
}

/// A hand cannot hit 32 among 31 and 33, and the keys reach those.
std::uint32_t round_size(std::uint32_t size) { return size <= kFineSizes ? size : (size + 2) / 4 * 4; }

struct Field {
  Rect area;
  float columns = 1;
  float rows = 1;

  [[nodiscard]] Rect cells(float column, float row, float across = 1, float down = 1) const {
    return {area.x + area.w * column / columns, area.y + area.h * row / rows, area.w * across / columns,
            area.h * down / rows};
  }
};

void draw_handle(const Frame& frame, Point at) {
  const Rect knob = Rect{at.x, at.y, 0, 0}.centered(kHandle, kHandle);
  frame.canvas.fill(knob.inset(-size::kLine), frame.theme.background, kHandle);
  frame.canvas.fill(knob, frame.theme.accent, kHandle);
}

/// One layer of the block, `width` threads to a row. Returns the corner by which it is dragged.
Point draw_threads(const Frame& frame, const Field& field, std::uint32_t width, std::uint64_t threads,
                   std::uint64_t allowed) {
  Canvas& canvas = frame.canvas;
  const Canvas::Clip clip(canvas, field.area);
  const Rect one = field.cells(0, 0);
  const auto cell = [&](std::uint64_t thread) {
    const std::uint64_t row = thread / width;
    Rect rect = field.cells(thread % width, row);
    if (one.w > 3 * canvas.pixel()) rect.cut_right(canvas.pixel());
    if (one.h > 3 * canvas.pixel()) rect.cut_bottom(canvas.pixel());
    return rect;
  };
  const std::uint64_t fitting = std::min<std::uint64_t>({threads, allowed, kMostBlockThreads});
  for (std::uint64_t thread = 0; thread < fitting; ++thread)
    canvas.fill(cell(thread), thread / kWarpSize % 2 == 0 ? frame.theme.even_warp : frame.theme.odd_warp, size::kHair);
  for (std::uint64_t thread = fitting; thread < threads;) {
    const std::uint64_t row = thread / width;
    const std::uint64_t across = std::min(width - thread % width, threads - thread);
    const std::uint64_t down = across == width ? (threads - thread) / width : 1;
    canvas.hatch(field.cells(thread % width, row, across, down), frame.theme.error);
    thread += across * down;
  }
  const Rect last = cell(std::max<std::uint64_t>(threads, 1) - 1);
  return {std::min(last.right(), field.area.right()), std::min(last.bottom(), field.area.bottom())};
}

void draw_stack(const Frame& frame, Rect area, Dim3 block, std::uint32_t room) {
  Canvas& canvas = frame.canvas;
  canvas.text(area.cut_bottom(size::kTextRow), "z", font::kCode, frame.theme.muted, Align::Center);
  const std::uint32_t plates = std::min(room, 2 * kLeastRoom.y);
  for (std::uint32_t plate = 0; plate < plates; ++plate) {
    const bool used = std::uint64_t{plate} * room / plates < block.z;
    canvas.fill(area.row(plate, plates, size::kLine), used ? frame.theme.even_warp : frame.theme.panel,
                size::kCellRadius);
  }
  draw_handle(frame, {area.center().x, area.y + area.h * fraction(block.z, room)});
  const Pointer pointer = canvas.pointer(area);
  if (pointer.hovered && !pointer.dragging) canvas.set_tooltip("The block's layers along z. Drag to add more.");
  if (pointer.dragging)
    frame.ask(action::Resize{.block = Dim3{block.x, block.y, cells_to(pointer.position.y - area.y, area.h / room)}});
}

void draw_last_warp(const Frame& frame, Rect row, Dim3 block) {
  const auto idle = static_cast<std::uint32_t>((kWarpSize - block.volume() % kWarpSize) % kWarpSize);
  frame.canvas.text(row.cut_left(kLabelWidth), "Last warp", font::kSmall, frame.theme.muted);
  frame.canvas.text(row.cut_right(kLabelWidth - size::kControl),
                    idle == 0 ? "no idle lane" : counted(idle, "idle lane"), font::kSmall,
                    idle == 0 ? frame.theme.text : frame.theme.waste, Align::Right);
  for (std::uint32_t lane = 0; lane < kWarpSize; ++lane) {
    const Rect cell = row.inset(0, size::kTight).column(lane, kWarpSize, size::kHair);
    if (lane + idle < kWarpSize) {
      frame.canvas.fill(cell, frame.theme.even_warp, size::kHair);
    } else {
      frame.canvas.hatch(cell, frame.theme.waste, size::kHair);
    }
  }
}

/// The scale is a square root, so that both a few KiB and more than the SM has are within reach.
void draw_shared_bar(const Frame& frame, Rect row, std::uint32_t bytes) {
  constexpr double kGrainBytes = 1024;
  const double most = 1.125 * frame.device().shared_bytes_per_sm;
  frame.canvas.text(row.cut_left(kLabelWidth), "Dynamic shared", font::kSmall, frame.theme.muted);
  frame.canvas.text(row.cut_right(kLabelWidth - size::kControl), bytes_text(bytes), font::kSmall, frame.theme.shared,
                    Align::Right);
  const float filled = std::sqrt(fraction(bytes, most));
  meter(frame.canvas, row.centered(row.w, size::kMeter), filled, frame.theme.shared);
  draw_handle(frame, row.span(filled, filled).center());
  if (const Pointer pointer = frame.canvas.pointer(row.inset(-kHandle / 2, 0)); pointer.dragging) {
    const double part = fraction(pointer.position.x - row.x, row.w);
    frame.ask(action::Resize{.shared_bytes = static_cast<std::uint32_t>(
                                 std::round(std::min(part * part * most, 1e9) / kGrainBytes) * kGrainBytes)});
  }
}

}  // namespace

void ShapePicture::draw(const Frame& frame, Rect area) {
  Canvas& canvas = frame.canvas;
  const Sizing& sizing = frame.navigator.sizing();
  const Dim3 block = sizing.shape().block;
  const bool by_warps = is_one_dimensional(sizing.own().begin) && block.y == 1;
  const Scale fitting{
      {by_warps ? kWarpSize : room_for(block.x, kLeastRoom.x),
       room_for(by_warps ? warps_in({block.x, 1, 1}) : block.y, kLeastRoom.y), room_for(block.z, kLeastRoom.z)},
      by_warps};
  const Scale scale = held_.value_or(fitting);
  const Pointer anywhere = canvas.pointer(area);
  held_ = anywhere.dragging ? std::optional(scale) : std::nullopt;

  heading(
      canvas, area, variant_name(sizing.preview().begin),
      fmt::format("in {}{}; drag the dot", counted(warps_in(block), "warp"), scale.by_warps ? ", one to a row" : ""));
  draw_shared_bar(frame, area.cut_bottom(size::kTextRow), sizing.shape().dynamic_shared_bytes);
  draw_last_warp(frame, area.cut_bottom(size::kTextRow), block);
  area.cut_bottom(size::kGap);
  draw_stack(frame, area.cut_right(kStackWidth), block, scale.threads.z);
  area.cut_right(size::kPad);

  canvas.fill(area, frame.theme.panel, size::kCellRadius);
  const Field field{area, static_cast<float>(scale.threads.x), static_cast<float>(scale.threads.y)};
  const std::uint64_t layer = std::uint64_t{block.x} * block.y;
  std::uint64_t allowed = layer;
  for (const BrokenLimit& limit : sizing.preview().broken) {
    if (limit.resource == Resource::Warps || limit.resource == Resource::Registers)
      allowed = std::min<std::uint64_t>(allowed,
                                        std::llround(static_cast<double>(layer) * static_cast<double>(limit.allowed) /
                                                     static_cast<double>(limit.asked)));
  }
  const std::uint32_t width = scale.by_warps ? kWarpSize : std::max(block.x, 1U);
  const Point corner = draw_threads(frame, field, width, layer, allowed);
  if (const std::uint64_t used = layer % kWarpSize; scale.by_warps && block.z == 1 && used != 0) {
    const std::uint64_t row = layer / kWarpSize;
    canvas.hatch(field.cells(used, row, kWarpSize - used), frame.theme.waste);
  }
  if (scale.by_warps && block.z == 1 && scale.threads.y == kLeastRoom.y && layer <= kMostBlockThreads) {
    const Rect beyond = field.cells(0, kWarpSize, kWarpSize, kLeastRoom.y - kWarpSize);
    canvas.fill(Rect{beyond}.cut_top(size::kHair), frame.theme.half(frame.theme.error));
    canvas.text(beyond, "no block has more than 1,024 threads", font::kTiny, frame.theme.muted, Align::Center);
  }
  draw_handle(frame, corner);

  const Pointer pointer = canvas.pointer(area.inset(-kHandle / 2));
  if (!pointer.dragging) return;
  const Rect one = field.cells(0, 0);
  const std::uint32_t across = cells_to(pointer.position.x - area.x, one.w);
  const std::uint32_t down = cells_to(pointer.position.y - area.y, one.h);
  const std::uint32_t lanes = std::clamp((across + kFineSizes / 2) / kFineSizes * kFineSizes, kFineSizes, kWarpSize);
  frame.ask(action::Resize{.block = scale.by_warps ? Dim3{(down - 1) * kWarpSize + lanes, 1, block.z}
                                                   : Dim3{round_size(across), round_size(down), block.z}});
}

void draw_waves(const Frame& frame, Rect area) {
  Canvas& canvas = frame.canvas;
  const LaunchBegin& begin = frame.navigator.sizing().preview().begin;
  const Waves waves = waves_of(frame.device(), *begin.occupancy, begin.grid.volume());
  if (waves.count == 0) return;
  heading(canvas, area, counted(waves.count, "wave"), "room for " + grouped(waves.blocks_each) + " each");
  const float last = fraction(waves.last_blocks, waves.blocks_each);
  const std::string tail =
      last == 1 ? "The last is full: no tail."
                : fmt::format("{} has {}, so {} of the GPU's room stays empty.", waves.count == 1 ? "It" : "The last",
                              counted(waves.last_blocks, "block"), percent_text(std::min(0.99F, 1 - last)));
  Rect words = area.cut_bottom(2 * size::kTextRow);
  words.cut_top(size::kTight);
  canvas.paragraph(words, tail, font::kSmall, frame.theme.text);
  const std::uint64_t drawn = std::min(waves.count, kMaxDrawnWaves);
  if (canvas.pointer(area).hovered) {
    canvas.set_tooltip(
        fmt::format("Calculated as if all blocks took equally long. These are the last {} of the grid's {}.",
                    counted(drawn, "wave"), counted(begin.grid.volume(), "block")));
  }
  for (std::uint64_t wave = 0; wave < drawn; ++wave) {
    Rect bar =
        area.column(wave, std::max<std::uint64_t>(drawn, 4), drawn > kMaxDrawnWaves / 2 ? size::kHair : size::kLine);
    if (wave + 1 == drawn)
      canvas.hatch(bar.cut_top(bar.h * (1 - last)), frame.theme.half(frame.theme.waste), size::kHair);
    canvas.fill(bar, frame.theme.finished, size::kHair);
  }
}

void draw_broken_limits(const Frame& frame, Rect area) {
  Canvas& canvas = frame.canvas;
  const std::vector<BrokenLimit>& broken = frame.navigator.sizing().preview().broken;
  for (const BrokenLimit& limit : std::span(broken).first(std::min(broken.size(), kMaxDrawnLimits))) {
    const auto amount = [&](std::uint64_t number) {
      return limit.resource == Resource::SharedMemory ? grouped(number) + " B" : grouped(number);
    };
    canvas.text(area.cut_top(size::kHeading), limit.what, font::kSmallBold, frame.theme.text);
    const Rect bar = area.cut_top(kLimitBarHeight);
    const float split = std::clamp(fraction(limit.allowed, limit.asked), 0.02F, 0.98F);
    canvas.fill(bar.span(0, split),
                limit.resource == Resource::SharedMemory ? frame.theme.shared : frame.theme.even_warp,
                size::kCellRadius);
    canvas.hatch(bar.span(split, 1), frame.theme.error, size::kCellRadius);
    canvas.fill(bar.span(split, split).inset(-size::kHair, -size::kTight), frame.theme.selection);
    area.cut_top(size::kGap);
    canvas.paragraph(area,
                     fmt::format("{} where {} is the most: {} too many.", amount(limit.asked), amount(limit.allowed),
                                 amount(limit.asked - limit.allowed)),
                     font::kSmall, frame.theme.error);
    area.cut_top(size::kGap);
  }
  if (broken.front().resource == Resource::Blocks) return;

  Rect words = area.cut_bottom(3 * size::kTextRow);
  words.cut_top(size::kTight);
  canvas.paragraph(words, "A block cannot span SMs: its threads share one SM's shared memory and barriers.",
                   font::kSmall, frame.theme.text);
  area = area.cut_bottom(std::min(area.h, 3 * size::kControl));
  for (const int sm : {0, 1}) {
    Rect box = area.column(sm, 2, size::kPad);
    canvas.fill(box, frame.theme.raised, size::kRadius);
    canvas.text(box.cut_top(size::kTextRow), sm == 0 ? "one SM" : "the next", font::kTiny, frame.theme.muted,
                Align::Center);
  }
  area.cut_top(size::kTextRow);
  const Rect block = area.inset(size::kGap);
  canvas.fill(block.span(0, 0.45F), frame.theme.even_warp, size::kCellRadius);
  canvas.hatch(block.span(0.45F, 0.8F), frame.theme.half(frame.theme.error), size::kCellRadius);
  canvas.text(block.span(0.45F, 0.8F), "×", font::kHero, frame.theme.error, Align::Center);
}

}  // namespace wg::viz
