#include "viz/model/gpu/grid_layout.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/explain/wording.h"

namespace wg::viz {
namespace {

constexpr float kMinCellPixels = 2;
constexpr float kMaxBlockPitch = 150;
constexpr float kMaxStretch = 1.6F;
/// The cells of a tall, narrow grid are drawn wider, or it would be a sliver.
constexpr float kMaxNarrowStretch = 24;
/// A longer row would make small cells, and leave the room below it empty.
constexpr std::uint32_t kLongestLine = 8;

}  // namespace

GridLayout GridLayout::of(const Navigator& navigator, Rect area, const ScreenMetrics& metrics) {
  const Launch& launch = *navigator.launch();
  const Dim3 grid = launch.begin.grid;
  area.cut_bottom(size::kTextRow);
  GridLayout layout{CellLayout(
      grid, area,
      {.min_pitch = std::max(kMinCellPixels * metrics.pixel, size::kLine),
       .max_pitch = kMaxBlockPitch,
       .max_stretch = std::clamp(static_cast<float>(grid.y) / std::max(grid.x, 1U), kMaxStretch, kMaxNarrowStretch),
       .pixel = metrics.pixel,
       .slice_label = font::kSmall.size,
       .longest_line = kLongestLine})};
  const CellLayout& cells = layout.cells;
  const Rect usual = cells.cell_rect(0);
  layout.is_numbered = cells.members_per_cell() == 1 && usual.h >= size::kHeading &&
                       usual.w >= metrics.text_width(position_text(grid, grid.volume() - 1), font::kSmall) + size::kGap;
  for (const auto& [block, trace] : launch.traces) {
    // The selected block has its ring instead.
    if (cells.cell_of(block) == cells.cell_of(navigator.selection().block)) continue;
    Rect place = cells.cell_rect(cells.cell_of(block));
    if (layout.is_numbered) place.w = place.h = 2 * kDot;
    layout.traced_dots.push_back(place.centered(kDot, kDot));
  }
  layout.footnote = {area.x, cells.bounds().bottom() + size::kLine, area.w, size::kTextRow - size::kLine};
  return layout;
}

std::optional<std::uint64_t> GridLayout::block_at(Point point, const Launch& launch) const {
  std::optional<std::uint64_t> block = cells.member_at(point);
  if (!block) return std::nullopt;
  for (const auto& [traced, trace] : launch.traces) {
    if (cells.cell_of(traced) == cells.cell_of(*block)) block = traced;
  }
  return block;
}

Response respond(const GridLayout& layout, const Navigator& navigator, const Mouse& mouse) {
  const auto block = mouse.point() ? layout.block_at(*mouse.point(), *navigator.launch()) : std::nullopt;
  if (!block) return {};
  std::string tip = "Block " + position_text(navigator.launch()->begin.grid, *block);
  if (const ScheduleIndex* schedule = navigator.schedule(); schedule != nullptr && *block < schedule->block_count()) {
    const Device& device = *navigator.recording().device();
    const double start = schedule->start_ns(*block);
    const double end = schedule->end_ns(*block);
    tip += fmt::format(" on SM {}, {}", schedule->sm_of(*block),
                       device.simulated ? schedule_time_text(device, end - start)
                                        : schedule_time_text(device, start) + " to " + schedule_time_text(device, end));
  }
  return Response::of(std::move(tip), mouse.clicked, action::SelectBlock{*block});
}

void CellTimes::update(const Navigator& navigator, const CellLayout& cells) {
  const ScheduleIndex* schedule = navigator.schedule();
  const std::pair timed{navigator.selection().shown(), schedule != nullptr ? schedule->block_count() : 0};
  if (timed_ == timed && cells_ == cells) return;
  timed_ = timed;
  cells_ = cells;
  times_.assign(cells.cell_count(), std::nullopt);
  for (std::uint64_t block = 0; schedule != nullptr && block < schedule->block_count(); ++block) {
    std::optional<Span>& times = times_[cells.cell_of(block)];
    const Span own{schedule->start_ns(block), schedule->end_ns(block)};
    times = times ? Span{std::min(times->start, own.start), std::max(times->end, own.end)} : own;
  }
}

}  // namespace wg::viz
