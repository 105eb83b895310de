#include "viz/model/gpu/fold_layout.h"

#include <fmt/format.h>

#include "core/explain/wording.h"

namespace wg::viz {
namespace {

constexpr float kMaxThreadPitch = 48;
constexpr float kTouchesWidth = 235;
constexpr float kTouchesHeight = 4 * size::kTextRow + size::kGap;

}  // namespace

FoldLayout FoldLayout::of(Dim3 block, Rect area, const ScreenMetrics& metrics) {
  const bool line = is_line(block);
  const auto last_warp =
      !line && idle_lanes(block) != 0 ? std::optional(area.cut_bottom(size::kTextRow)) : std::nullopt;
  const CellLimits limits{.min_pitch = 2 * metrics.pixel,
                          .max_pitch = kMaxThreadPitch,
                          .max_stretch = line ? 2.2F : 1.3F,
                          .pixel = metrics.pixel,
                          .slice_label = font::kSmall.size};
  const float labels = line ? kWarpLabelWidth + size::kTight : 0;
  const CellLayout above(drawn_shape(block), {area.x, area.y, area.w - labels, area.h - kTouchesHeight}, limits);
  const CellLayout beside(drawn_shape(block), {area.x, area.y, area.w - kTouchesWidth - size::kPad, area.h}, limits);
  const bool is_beside = !line && beside.pitch().x * beside.pitch().y > above.pitch().x * above.pitch().y;
  if (is_beside) {
    area.cut_left(beside.bounds().w + size::kPad);
  } else {
    area.cut_top(above.bounds().h + size::kTight);
  }
  return {block, is_beside ? beside : above, last_warp, area, is_beside};
}

Rect FoldLayout::warp_label(std::uint32_t warp) const {
  const Rect row = cells.cell_rect(cells.cell_of(warp * kWarpSize));
  return {cells.bounds().right() + size::kTight, row.y, kWarpLabelWidth, row.h};
}

Response respond(const FoldLayout& layout, const Mouse& mouse) {
  const Pointer pointer = mouse.over(layout.cells.bounds());
  const auto thread = pointer.hovered ? layout.thread_at(pointer.position) : std::nullopt;
  if (!thread) return {};
  const action::SelectThread choice{*thread / kWarpSize, *thread % kWarpSize};
  return Response::of(
      fmt::format("Thread {}: warp {}, lane {}", position_text(layout.block, *thread), choice.warp, choice.lane),
      pointer.dragging, choice);
}

}  // namespace wg::viz
