#include "viz/model/map/strip_layout.h"

#include <algorithm>

namespace wg::viz {
namespace {

constexpr std::size_t kMostArrayRows = 5;
/// Up to this many threads or cells fit across a blackboard, and it is never narrower than the least.
constexpr double kMostOnBlackboard = 32;
constexpr double kLeastOnBlackboard = 8;
/// What the heights of the rows are in proportion to.
constexpr float kOverviewHeight = 128;
constexpr float kLabelRow = 54;
constexpr float kMinorRow = 38;
constexpr float kThreadRow = 76;
constexpr float kWiresHeight = 96;
constexpr float kArrayHeight = 84;
constexpr float kOperatorGap = 40;
constexpr float kMostStretch = 1.25F;
constexpr float kLeastLabels = 180;
constexpr float kMostLabels = 300;
constexpr float kNotesWidth = 104;
constexpr double kWidestPinnedCell = 220;
/// Without height, so that only the width decides what fits.
constexpr double kNoHeight = 0;

void lay_out_world(StripLayout& strip, const MapNow& now) {
  const MapArray* home = now.home();
  strip.blocks = now.begin().grid.volume();
  strip.threads = static_cast<std::uint32_t>(now.begin().block.volume());
  strip.block_width = strip.threads;
  strip.is_placed = home != nullptr && home->placement && home->placement->steps[0] > 0;
  if (strip.is_placed) {
    strip.start = static_cast<double>(home->placement->block_box.low.x);
    strip.block_width = static_cast<double>(home->placement->steps[0]);
    strip.turns = home->placement->turns().x;
  }
  const double grid_width = strip.block_width * static_cast<double>(strip.blocks * strip.turns);
  const double home_cells = home != nullptr ? static_cast<double>(home->geometry.size.x) : 0;
  const double data_width =
      strip.is_placed || std::max(home_cells, grid_width) <= kMostOnBlackboard ? home_cells : grid_width;
  double left = std::min(0.0, strip.start);
  double right = strip.start + grid_width;

  const std::vector<MapArray>& arrays = now.subject().arrays;
  strip.arrays_left_out = arrays.size() - std::min(arrays.size(), kMostArrayRows);
  for (const MapArray& array : std::span(arrays).subspan(strip.arrays_left_out)) {
    StripLayout::ArrayRow row{.array = &array};
    const auto cells = static_cast<double>(array.geometry.size.x);
    const double halo = std::max(4.0, data_width / 4);
    if (array.geometry.cells() == strip.blocks && cells != data_width && strip.turns == 1) {
      row.start = strip.start;
      row.pitch = strip.block_width;
    } else if (std::abs(cells - data_width) <= halo || std::max(cells, data_width) <= kMostOnBlackboard) {
      row.start = static_cast<double>(home->geometry.origin.x - array.geometry.origin.x);
    } else {
      row.pitch = data_width / cells;
      row.is_pinned = cells <= kMostOnBlackboard;
    }
    left = std::min(left, row.start);
    right = std::max(right, row.start + cells * row.pitch);
    strip.arrays.push_back(row);
  }
  // Room for the cell that a thread has reached for beyond either end.
  if (now.subject().error(FindingKind::OutOfBounds) != nullptr) {
    left -= 1;
    right += 1;
  }
  strip.world = {left, 0, std::max(right - left, kLeastOnBlackboard), kNoHeight};
}

double thread_width(const StripLayout& strip) { return strip.block_width / strip.threads; }

bool fits_blackboard(const StripLayout& strip) {
  return strip.world.w / std::min(1.0, thread_width(strip)) <= kMostOnBlackboard;
}

/// 0 up to `from`, and 1 from `to` on.
float grown(double value, double from, double to) { return fraction(value - from, to - from); }

void lay_out_rows(StripLayout& strip, const Camera& camera) {
  Rect area = strip.viewport;
  const double thread_pitch = thread_width(strip) * camera.scale();
  const auto rows = static_cast<float>(strip.arrays.size());
  const float overview =
      fits_blackboard(strip) ? 0 : kOverviewHeight * grown(strip.world.w / camera.visible().w, 1.01, 1.5);
  const float turn_row = strip.turns > 1 ? kMinorRow : 0;
  const float warp_row = strip.threads > kWarpSize ? kMinorRow * grown(thread_pitch * kWarpSize, 7, 24) : 0;
  const float fact_row = kLabelRow * grown(thread_pitch, 10, 24);
  // The bytes of a cell need more than its value does.
  const float array_row = kArrayHeight * (1 + 1.5F * grown(thread_pitch, 150, kBytesCellWidth) / std::max(1.0F, rows));
  const float wanted = overview + turn_row + kLabelRow + warp_row + kThreadRow +
                       fact_row * static_cast<float>(strip.facts.size()) + kWiresHeight +
                       rows * (array_row + kOperatorGap);
  const float stretch = std::min(kMostStretch, area.h / wanted);
  const float spare = area.h - wanted * stretch;
  strip.overview = area.cut_top(overview * stretch);
  strip.lanes = area;
  strip.turn_row = area.cut_top(turn_row * stretch);
  strip.band = area;
  strip.block_row = area.cut_top(kLabelRow * stretch);
  strip.warp_row = area.cut_top(warp_row * stretch);
  strip.thread_row = area.cut_top(kThreadRow * stretch);
  for (StripLayout::FactRow& row : strip.facts) row.rect = area.cut_top(fact_row * stretch);
  strip.band.h = area.y - strip.band.y + size::kTight;
  area.cut_top(kWiresHeight * stretch + spare / 5);
  // Narrow cells are bars, and tall ones say more.
  const float taken =
      std::lerp(0.8F, 0.25F, grown(thread_pitch, 4, 30)) + 0.55F * grown(thread_pitch, 150, kBytesCellWidth);
  for (StripLayout::ArrayRow& row : strip.arrays) {
    row.rect = area.cut_top(array_row * stretch + spare * taken / rows);
    strip.index_row = area.cut_top(kOperatorGap * stretch);
  }
}

}  // namespace

StripLayout StripLayout::of(const MapNow& now, Rect area, const ScreenMetrics& metrics) {
  StripLayout strip;
  lay_out_world(strip, now);
  float labels = kLeastLabels;
  for (ThreadFact& fact : thread_facts(now)) {
    labels = std::max(labels, metrics.text_width(fact.label, font::kCode) + size::kPad);
    strip.facts.push_back({.fact = std::move(fact)});
  }
  for (const ArrayRow& row : strip.arrays)
    labels = std::max(labels, metrics.text_width(row.array->array.name, font::kLargeCode) + size::kPad);
  strip.labels = area.cut_left(std::min(labels, kMostLabels));
  strip.notes = area.cut_right(kNotesWidth);

  strip.viewport = area;
  return strip;
}

ZoomFrame StripLayout::zoom_frame(const MapNow& now) const {
  const ThreadId selected = now.selected();
  const double each = thread_width(*this);
  const double block = start + static_cast<double>(selected.block) * block_width;
  const double middle = block + (selected.thread + 0.5) * each;
  const auto around = [&](double centre, double width) {
    width = std::min(width, world.w);
    return WorldRect{std::clamp(centre - width / 2, world.x, world.right() - width), 0, width, kNoHeight};
  };
  // Long indices need wider cells.
  const double few = (world.w > 99'999 ? 9 : 11) * each;
  const double warp_threads = std::min(threads, kWarpSize);
  const double warp = block + (selected.thread - selected.thread % kWarpSize + warp_threads / 2) * each;
  const double closest = std::min(1.0, each) * viewport.w / kLargestCell;
  ZoomFrame frame{
      .viewport = viewport,
      .limits = {.world = world, .max_scale = viewport.w / closest},
      .levels = {world, around(block + block_width / 2, block_width * 1.15), around(warp, warp_threads * each * 1.05),
                 around(middle, std::min(warp_threads, 7.0) * each), around(middle, closest)},
      .picture = {1, now.home() != nullptr ? now.home()->geometry.size.x : 0},
      .selected = selected,
      .launch = now.begin().launch};
  const bool is_followed = blocks <= kMostWholeThreads / threads;
  if (!fits_blackboard(*this) && is_followed && turns == 1 && now.subject().series.empty())
    frame.opening = around(middle, few);
  return frame;
}

void StripLayout::look_through(const Camera& camera) {
  lay_out_rows(*this, camera);
  const auto row_of = [&](Rect rect, double from, double pitch, std::int64_t count) {
    return EndlessRow{rect, lanes.x + (from - camera.visible().x) * camera.scale(), pitch * camera.scale(), count};
  };
  laid_blocks = row_of(band, start, block_width, static_cast<std::int64_t>(blocks * turns));
  for (ArrayRow& row : arrays) {
    row.cells = row_of(row.rect, row.start, row.pitch, row.array->geometry.size.x);
    if (!row.is_pinned) continue;
    const auto count = static_cast<double>(row.cells.count);
    row.cells.pitch = std::min(kWidestPinnedCell, lanes.w / count);
    row.cells.start = lanes.center().x - row.cells.pitch * count / 2;
  }
}

EndlessRow StripLayout::threads_of(std::int64_t laid_block) const {
  const double margin = std::min<double>(size::kRadius, laid_blocks.pitch / 24);
  return {thread_row, laid_blocks.start + static_cast<double>(laid_block) * laid_blocks.pitch + margin,
          (laid_blocks.pitch - 2 * margin) / threads, threads};
}

std::optional<BlockHandle> StripLayout::handle(const MapNow& now) const {
  const auto block = static_cast<std::int64_t>(now.selected().block);
  const Rect frame = laid_blocks.cell(block);
  if (now.begin().block.x != threads || frame.w < kKnobRadius || frame.right() < lanes.x ||
      frame.right() > lanes.right() + 1)
    return std::nullopt;
  return BlockHandle{.block = now.begin().block,
                     .box = {start + static_cast<double>(block) * block_width, 0, block_width, kNoHeight},
                     .across = 0,
                     .knob = {frame.right(), frame.bottom()}};
}

Response respond(const StripLayout& layout, const MapNow& now, Point point, bool is_clicked) {
  for (const StripLayout::ArrayRow& row : layout.arrays) {
    if (row.rect.contains(point)) return now.respond(*row.array, {row.cells.index_at(point.x)}, is_clicked);
  }
  const std::int64_t block = layout.laid_blocks.index_at(point.x);
  if (!layout.band.contains(point) || block < 0 || block >= layout.laid_blocks.count) return {};
  const std::int64_t thread =
      std::clamp<std::int64_t>(layout.threads_of(block).index_at(point.x), 0, layout.threads - 1);
  return now.respond(layout.thread_of(block, static_cast<std::uint32_t>(thread)), is_clicked);
}

}  // namespace wg::viz
