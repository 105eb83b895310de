#include "viz/model/sizing/sweep_layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/analysis/costs/left_out.h"
#include "core/analysis/costs/shapes.h"
#include "core/explain/comparison.h"
#include "core/explain/speed_words.h"
#include "core/explain/wording.h"

namespace wg::viz {
namespace {

constexpr float kSweepBandHeight = 20;
constexpr float kTableLabelWidth = 34;
constexpr std::size_t kMaxTicks = 6;
constexpr std::int64_t kTickThreads = 256;

std::string point_text(const SweepPoints& sweep, const SweepPoint& point) {
  std::string text = sweep.constant.empty() ? shape_text(point.block) + " threads" : variant_name(point.trial->begin);
  if (!point.can_run && point.trial == nullptr) return text + ": cannot run";
  text += ": " + (point.trial != nullptr ? verdict_headline(*point.trial).text : "not tried");
  if (amount_of(point, SweepMetric::Time)) {
    const Timing& time = *point.trial->timing;
    text += fmt::format("\n{}, from {} to {}", duration_text(time.median_us * 1000), duration_text(time.min_us * 1000),
                        duration_text(time.max_us * 1000));
  }
  if (amount_of(point, SweepMetric::Estimate)) {
    text += fmt::format("\nEstimated {}, bound by {}", duration_text(point.speed->time_ns()),
                        limit_noun(point.speed->bound_by()));
  }
  if (point.can_run)
    text += fmt::format("\nTheoretical occupancy {}, limited by {}", percent_text(point.warp_share),
                        limiter_text(point.occupancy));
  if (amount_of(point, SweepMetric::Sectors))
    text += fmt::format("\n{}{}, {}", leaves_traffic_out(*point.trial) ? "at least " : "",
                        counted(*point.sectors, "sector"), counted(*point.wavefronts, "wavefront"));
  return text;
}

Response offer_point(const SweepPoints& sweep, const SweepPoint& point, const Sizing& sizing, bool live,
                     const Pointer& pointer) {
  const bool is_asked = pointer.dragging && !is_selected(sizing, sweep, point);
  if (point.trial != nullptr)
    return Response::of(point_text(sweep, point), is_asked, action::SelectTrial{point.trial->begin.launch});
  return Response::of(point_text(sweep, point), is_asked, action::Resize{.block = point.block, .grid_follows = !live});
}

std::vector<std::uint32_t> sizes_along(const SweepPoints& sweep, std::uint32_t Dim3::* axis) {
  std::set<std::uint32_t> sizes;
  for (const SweepPoint& point : sweep.points) sizes.insert(point.block.*axis);
  return {sizes.begin(), sizes.end()};
}

}  // namespace

bool is_bad(const SweepPoint& point) { return !point.can_run || (point.trial != nullptr && is_wrong(*point.trial)); }

std::optional<double> amount_of(const SweepPoint& point, SweepMetric metric) {
  if (metric == SweepMetric::Occupancy) return point.can_run ? std::optional(point.warp_share) : std::nullopt;
  if (point.trial == nullptr || is_bad(point)) return std::nullopt;
  if (metric == SweepMetric::Time)
    return point.trial->timing ? std::optional(point.trial->timing->median_us) : std::nullopt;
  if (metric == SweepMetric::Estimate)
    return point.speed && point.speed->is_sampled ? std::optional(point.speed->time_ns() / 1000) : std::nullopt;
  if (metric == SweepMetric::Lanes) return point.speed ? std::optional(point.speed->active_lanes) : std::nullopt;
  return metric == SweepMetric::Sectors ? point.sectors : point.wavefronts;
}

double largest_amount(const SweepPoints& sweep, SweepMetric metric) {
  double most = metric == SweepMetric::Occupancy ? 1 : 0;
  for (const SweepPoint& point : sweep.points) most = std::max(most, amount_of(point, metric).value_or(0));
  return most;
}

bool is_selected(const Sizing& sizing, const SweepPoints& sweep, const SweepPoint& point) {
  const Launch* result = sizing.result();
  if (!sweep.constant.empty()) return point.trial == result;
  const bool is_constant = result != nullptr && is_constant_trial(*result);
  return !is_constant && sizing.shape() == sizing.swept_shape(point.block);
}

SweepCurveLayout SweepCurveLayout::of(const SweepPoints& sweep, SweepMetric metric, Rect area) {
  const std::size_t count = sweep.points.size();
  SweepCurveLayout layout{.last_tick = largest_amount(sweep, metric)};
  const std::size_t tick_step = count <= kMaxTicks ? 1 : divide_up(count, kMaxTicks - 2);
  // The program's own size may lie among the multiples of a warp, so their ticks go by value.
  const bool in_warps = sweep.constant.empty() && count >= kWarpSize;
  for (std::size_t i = 0; i < count; ++i) {
    const SweepPoint& point = sweep.points[i];
    const bool is_round = in_warps ? point.value % kTickThreads == 0 : (i + 1) % tick_step == 0;
    if (is_round || (i == 0 && tick_step > 3)) layout.ticked.push_back(i);
    if (const auto time = metric == SweepMetric::Time ? amount_of(point, metric) : std::nullopt)
      layout.last_tick = std::max(layout.last_tick, std::min(point.trial->timing->max_us, 1.25 * *time));
  }
  layout.plot = CurveArea::of(count, layout.last_tick, metric == SweepMetric::Occupancy ? kSweepBandHeight : 0, area);
  return layout;
}

SweepTableLayout SweepTableLayout::of(const SweepPoints& sweep, Rect area, const ScreenMetrics& metrics) {
  SweepTableLayout layout{.xs = sizes_along(sweep, &Dim3::x),
                          .ys = sizes_along(sweep, &Dim3::y),
                          .x_labels = area.cut_bottom(kSweepBandHeight)};
  layout.corner = layout.x_labels.cut_left(kTableLabelWidth);
  layout.y_labels = area.cut_left(kTableLabelWidth);
  layout.table = area;
  for (const SweepPoint& point : sweep.points) {
    const std::size_t column = std::ranges::find(layout.xs, point.block.x) - layout.xs.begin();
    const std::size_t row = std::ranges::find(layout.ys, point.block.y) - layout.ys.begin();
    const Rect place = area.column(column, layout.xs.size()).row(row, layout.ys.size());
    layout.cells.push_back({row * layout.xs.size() + column, place, place.inset(metrics.pixel)});
  }
  return layout;
}

Response respond(const SweepCurveLayout& layout, const SweepPoints& sweep, const Sizing& sizing, bool live,
                 const Mouse& mouse) {
  const Pointer pointer = mouse.over(layout.plot.area);
  if (!pointer.hovered) return {};
  return offer_point(sweep, sweep.points[layout.plot.index_at(pointer.position.x)], sizing, live, pointer);
}

Response respond(const SweepTableLayout& layout, const SweepPoints& sweep, const Sizing& sizing, bool live,
                 const Mouse& mouse) {
  const Pointer pointer = mouse.over(layout.table);
  // Blocks that differ only in z share a cell, where the last is painted on top.
  for (std::size_t i = layout.cells.size(); pointer.hovered && i-- > 0;) {
    if (layout.cells[i].inside.contains(pointer.position))
      return offer_point(sweep, sweep.points[i], sizing, live, pointer);
  }
  return {};
}

}  // namespace wg::viz
