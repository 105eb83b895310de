#include "viz/model/block/event_order.h"

#include <algorithm>
#include <bit>

#include "core/analysis/matrix/traced_tiles.h"

namespace wg::viz {
namespace {

/// A warp's last event has no recorded end; it is drawn this share of the warp's mean event long.
constexpr double kLastEventShare = 0.25;
/// So small that all warps fit into one tick.
constexpr double kNudge = 1.0 / (2 * kWarpSize);

}  // namespace

std::uint32_t Stage::active_threads() const {
  std::uint32_t threads = 0;
  for (const LaneMask lanes : active) threads += std::popcount(lanes);
  return threads;
}

std::uint32_t Stage::active_warps() const { return kWarpSize - std::ranges::count(active, 0U); }

EventOrder::EventOrder(const Kernel& kernel, const BlockTrace& trace) : kernel_(&kernel), trace_(&trace) {
  time_events();
  find_stages();
}

void EventOrder::time_events() {
  for (std::uint32_t warp = 0; warp < trace_->warps.size(); ++warp) {
    std::vector<Span>& spans = spans_.emplace_back();
    for (const TraceEvent& event : trace_->warps[warp].events) {
      // Diverged lanes can report the same clock, or an earlier one, and each event needs a moment of its own.
      interleaved_.push_back({warp, spans.size()});
      spans.push_back({std::max(static_cast<double>(event.clock()), spans.empty() ? 0 : spans.back().start + 1)});
    }
  }
  std::ranges::stable_sort(interleaved_, {}, [&](EventId id) { return start(id); });
  for (std::size_t i = 1; i < interleaved_.size(); ++i) {
    double& own = spans_[interleaved_[i].warp][interleaved_[i].index].start;
    own = std::max(own, start(interleaved_[i - 1]) + kNudge);
  }
  for (std::vector<Span>& spans : spans_) {
    if (spans.empty()) continue;
    for (std::size_t i = 0; i + 1 < spans.size(); ++i) spans[i].end = spans[i + 1].start;
    const double mean = (spans.back().start - spans.front().start) / static_cast<double>(spans.size());
    spans.back().end = spans.back().start + 1 + kLastEventShare * mean;
    duration_ = std::max(duration_, spans.back().end);
  }
  complete_until_ = duration_;
  for (std::size_t warp = 0; warp < spans_.size(); ++warp) {
    if (!trace_->warps[warp].capped) continue;
    complete_until_ = std::min(complete_until_, spans_[warp].empty() ? 0 : spans_[warp].back().end);
  }
}

void EventOrder::find_stages() {
  std::size_t known_barriers = SIZE_MAX;
  stages_.resize(1);
  // By stage: when its first event starts.
  std::vector<double> first_starts;
  for (std::uint32_t warp = 0; warp < spans_.size(); ++warp) {
    // By lane, because a diverged warp arrives at one barrier in several parts.
    std::array<std::uint32_t, kWarpSize> barriers{};
    std::vector<std::uint32_t>& stage_of = stage_of_.emplace_back();
    for (const TraceEvent& event : trace_->warps[warp].events) {
      const SiteKind kind = kernel_->sites[event.site()].kind;
      const std::uint32_t stage = stage_of.emplace_back(barriers[std::countr_zero(event.mask())]);
      const double start = spans_[warp][stage_of.size() - 1].start;
      first_starts.resize(stages_.size(), duration_);
      first_starts[stage] = std::min(first_starts[stage], start);
      if (is_access(kind)) stages_[stage].active[warp] |= lanes_taking_part(kernel_->sites[event.site()], event);
      if (kind != SiteKind::Barrier) continue;
      stages_[stage].arrivals[warp] = start;
      stages_.resize(std::max<std::size_t>(stages_.size(), stage + 2));
      for (std::uint32_t lane = 0; lane < kWarpSize; ++lane) {
        if (has_lane(event.mask(), lane)) barriers[lane] = stage + 1;
      }
    }
    if (trace_->warps[warp].capped) known_barriers = std::min<std::size_t>(known_barriers, std::ranges::max(barriers));
  }
  first_starts.resize(stages_.size(), duration_);
  for (std::size_t stage = 0; stage < std::min(known_barriers, stages_.size() - 1); ++stage) {
    double release = std::max(std::ranges::max(stages_[stage].arrivals).value_or(0), stage == 0 ? 0 : releases_.back());
    for (std::uint32_t warp = 0; warp < spans_.size(); ++warp) {
      if (stages_[stage].arrivals[warp] || spans_[warp].empty()) continue;
      // A warp that never comes is waited for until it exits, unless the barrier is only for a number of threads.
      const double exit = spans_[warp].back().start;
      if (exit < first_starts[stage + 1]) release = std::max(release, exit);
    }
    releases_.push_back(release);
  }
}

std::optional<EventId> EventOrder::event_at(std::uint32_t warp, double clock) const {
  const std::vector<Span>& spans = spans_[warp];
  if (spans.empty()) return std::nullopt;
  const auto begun = std::ranges::upper_bound(spans, clock, {}, &Span::start) - spans.begin();
  return EventId{warp, static_cast<std::size_t>(std::max<std::ptrdiff_t>(begun - 1, 0))};
}

WarpState EventOrder::state_at(std::uint32_t warp, double clock) const {
  const std::vector<Span>& spans = spans_[warp];
  const WarpTrace& trace = trace_->warps[warp];
  if (spans.empty()) return WarpState::Untraced;
  if (clock < spans.front().start) return WarpState::NotStarted;
  if (trace.capped) return clock < spans.back().end ? WarpState::Running : WarpState::Untraced;
  const bool exits = kernel_->sites[trace.events.back().site()].kind == SiteKind::Exit;
  return clock >= (exits ? spans.back().start : spans.back().end) ? WarpState::Done : WarpState::Running;
}

std::size_t EventOrder::begun_by(double clock) const {
  return std::ranges::upper_bound(interleaved_, clock, {}, [&](EventId id) { return start(id); }) -
         interleaved_.begin();
}

std::size_t EventOrder::stage_at(double clock) const {
  const std::size_t begun = begun_by(clock);
  return begun == 0 ? 0 : std::ranges::lower_bound(releases_, start(interleaved_[begun - 1])) - releases_.begin();
}

}  // namespace wg::viz
