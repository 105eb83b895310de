#include "viz/model/sizing/shape_layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/analysis/costs/shapes.h"
#include "core/explain/wording.h"

namespace wg::viz {
namespace {

/// The field reaches a little past 1,024 threads, so that the limit can be crossed by hand.
constexpr Dim3 kLeastRoom{66, 36, 12};
constexpr std::uint32_t kFineSizes = 8;
constexpr float kStackWidth = 44;
constexpr float kRowNameWidth = 170;
constexpr double kSharedGrainBytes = 1024;
constexpr std::uint64_t kMaxDrawnWaves = 48;

std::uint32_t field_room(std::uint32_t size, std::uint32_t least) {
  return size <= least ? least : std::bit_ceil(std::min(size, 1U << 20)) / 8 * 9;
}

/// How many cells lie between the start of an axis and the mouse.
std::uint32_t cells_to(float offset, float pitch) {
  return static_cast<std::uint32_t>(std::clamp(std::round(offset / pitch), 1.0F, 4096.0F));
}

/// A hand cannot hit 32 among 31 and 33, and the keys reach those.
std::uint32_t round_size(std::uint32_t size) { return size <= kFineSizes ? size : (size + 2) / 4 * 4; }

ShapeLayout::NamedRow named_row(Rect row) {
  return {row.cut_left(kRowNameWidth), row.cut_right(kRowNameWidth - size::kControl), row};
}

/// How many threads of a layer the limits leave.
std::uint64_t allowed_of(std::uint64_t layer, const Preview& preview) {
  std::uint64_t allowed = std::min<std::uint64_t>(layer, kMostBlockThreads);
  for (const BrokenLimit& limit : preview.broken) {
    if (limit.resource != Resource::Warps && limit.resource != Resource::Registers) continue;
    allowed =
        std::min<std::uint64_t>(allowed, std::llround(static_cast<double>(layer) * static_cast<double>(limit.allowed) /
                                                      static_cast<double>(limit.asked)));
  }
  return allowed;
}

void place_layer(ShapeLayout& layout, const Preview& preview, float pixel) {
  const std::uint64_t threads = std::uint64_t{layout.block.x} * layout.block.y;
  const std::uint32_t width = layout.scale.by_warps ? kWarpSize : std::max(layout.block.x, 1U);
  const Rect one = layout.cells(0, 0);
  const auto cell = [&](std::uint64_t thread) {
    const std::uint64_t row = thread / width;
    Rect rect = layout.cells(thread % width, row);
    if (one.w > 3 * pixel) rect.cut_right(pixel);
    if (one.h > 3 * pixel) rect.cut_bottom(pixel);
    return rect;
  };
  layout.threads.resize(allowed_of(threads, preview));
  for (std::uint64_t thread = 0; thread < layout.threads.size(); ++thread) layout.threads[thread] = cell(thread);
  for (std::uint64_t thread = layout.threads.size(); thread < threads;) {
    const std::uint64_t row = thread / width;
    const std::uint64_t across = std::min(width - thread % width, threads - thread);
    const std::uint64_t down = across == width ? (threads - thread) / width : 1;
    layout.too_many.push_back(layout.cells(thread % width, row, across, down));
    thread += across * down;
  }
  const Rect last = cell(std::max<std::uint64_t>(threads, 1) - 1);
  layout.corner = {std::min(last.right(), layout.field.right()), std::min(last.bottom(), layout.field.bottom())};

  if (!layout.scale.by_warps || layout.block.z != 1) return;
  if (const std::uint64_t used = threads % kWarpSize; used != 0) {
    const std::uint64_t row = threads / kWarpSize;
    layout.idle_lanes = layout.cells(used, row, kWarpSize - used);
  }
  if (layout.scale.threads.y == kLeastRoom.y && threads <= kMostBlockThreads)
    layout.beyond_any_block = layout.cells(0, kWarpSize, kWarpSize, kLeastRoom.y - kWarpSize);
}

}  // namespace

ShapeScale ShapeScale::fitting(const Sizing& sizing) {
  const Dim3 block = sizing.shape().block;
  const bool by_warps = is_one_dimensional(sizing.own().begin) && block.y == 1;
  return {{by_warps ? kWarpSize : field_room(block.x, kLeastRoom.x),
           field_room(by_warps ? warps_in({block.x, 1, 1}) : block.y, kLeastRoom.y), field_room(block.z, kLeastRoom.z)},
          by_warps};
}

ShapeLayout ShapeLayout::of(const Sizing& sizing, const Device& device, ShapeScale scale, Rect area,
                            const ScreenMetrics& metrics) {
  ShapeLayout layout{.block = sizing.shape().block, .scale = scale, .title = area.cut_top(size::kHeading)};
  layout.shared = named_row(area.cut_bottom(size::kTextRow));
  layout.most_shared_bytes = 1.125 * device.shared_bytes_per_sm;
  layout.shared_filled = std::sqrt(fraction(sizing.shape().dynamic_shared_bytes, layout.most_shared_bytes));
  layout.last_warp = named_row(area.cut_bottom(size::kTextRow));
  area.cut_bottom(size::kGap);
  layout.stack = area.cut_right(kStackWidth);
  layout.stack_label = layout.stack.cut_bottom(size::kTextRow);
  layout.plates = std::min(scale.threads.z, 2 * kLeastRoom.y);
  layout.stack_handle = {layout.stack.center().x,
                         layout.stack.y + layout.stack.h * fraction(layout.block.z, scale.threads.z)};
  area.cut_right(size::kPad);
  layout.field = area;
  place_layer(layout, sizing.preview(), metrics.pixel);
  return layout;
}

Rect ShapeLayout::cells(float column, float row, float across, float down) const {
  const auto columns = static_cast<float>(scale.threads.x);
  const auto rows = static_cast<float>(scale.threads.y);
  return {field.x + field.w * column / columns, field.y + field.h * row / rows, field.w * across / columns,
          field.h * down / rows};
}

Dim3 ShapeLayout::block_at(Point point) const {
  const Rect one = cells(0, 0);
  const std::uint32_t across = cells_to(point.x - field.x, one.w);
  const std::uint32_t down = cells_to(point.y - field.y, one.h);
  if (!scale.by_warps) return {round_size(across), round_size(down), block.z};
  const std::uint32_t lanes = std::clamp((across + kFineSizes / 2) / kFineSizes * kFineSizes, kFineSizes, kWarpSize);
  return {(down - 1) * kWarpSize + lanes, 1, block.z};
}

Response respond(const ShapeLayout& layout, const Mouse& mouse) {
  Response response;
  const Rect bar = layout.shared.middle;
  if (const Pointer pointer = mouse.over(bar.inset(-ShapeLayout::kHandle / 2, 0)); pointer.dragging) {
    const double part = fraction(pointer.position.x - bar.x, bar.w);
    const double grains = std::round(std::min(part * part * layout.most_shared_bytes, 1e9) / kSharedGrainBytes);
    response.actions.emplace_back(
        action::Resize{.shared_bytes = static_cast<std::uint32_t>(grains * kSharedGrainBytes)});
  }
  if (const Pointer pointer = mouse.over(layout.stack); pointer.dragging) {
    const std::uint32_t layers = cells_to(pointer.position.y - layout.stack.y, layout.stack.h / layout.scale.threads.z);
    response.actions.emplace_back(action::Resize{.block = Dim3{layout.block.x, layout.block.y, layers}});
  } else if (pointer.hovered) {
    response.tooltip = "The block's layers along z. Drag to add more.";
  }
  if (const Pointer pointer = mouse.over(layout.field.inset(-ShapeLayout::kHandle / 2)); pointer.dragging)
    response.actions.emplace_back(action::Resize{.block = layout.block_at(pointer.position)});
  return response;
}

WavesLayout WavesLayout::of(std::uint64_t waves, Rect area) {
  WavesLayout layout{.title = area.cut_top(size::kHeading), .words = area.cut_bottom(2 * size::kTextRow)};
  layout.words.cut_top(size::kTight);
  const auto drawn = static_cast<std::uint32_t>(std::min(waves, kMaxDrawnWaves));
  layout.bars = {area, drawn, drawn > kMaxDrawnWaves / 2 ? size::kHair : size::kLine, 4};
  return layout;
}

Response respond(const WavesLayout& layout, Dim3 grid, const Mouse& mouse) {
  if (!mouse.over(layout.bars.area).hovered) return {};
  return {fmt::format("Calculated as if all blocks took equally long. These are the last {} of the grid's {}.",
                      counted(layout.bars.count, "wave"), counted(grid.volume(), "block"))};
}

}  // namespace wg::viz
