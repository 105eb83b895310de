#include "viz/model/navigation/derived_data.h"

#include <utility>

#include "core/analysis/races/moments.h"
#include "core/trace/lanes.h"

namespace wg::viz {

void DerivedData::follow_counts(const Launch& launch) {
  if (!launch.counts) return;
  const double ns = launch.counts->elapsed_ms * 1e6;
  if (!history_.ns.empty() && ns <= history_.ns.back()) return;
  double requests = 0;
  for (const SiteCount& count : launch.counts->sites) {
    if (count.space != Space::None) requests += static_cast<double>(count.tally.requests);
  }
  history_.ns.push_back(ns);
  history_.requests.push_back(requests);
}

void DerivedData::follow_schedule(const Launch& launch, const Device& device) {
  if (!launch.schedule || (schedule_ && schedule_->is_current(launch))) return;
  schedule_.emplace(launch, device.sm_count);
  moment_ns_.reset();
}

bool DerivedData::follow_block(const Recording& recording, const Launch& launch, std::uint64_t block) {
  const auto trace = launch.traces.find(block);
  if (trace == launch.traces.end()) return false;
  if (!block_ || block_arrays_ != launch.arrays) {
    event_.reset();
    block_.emplace(recording.kernel_of(launch), launch, trace->second, &recording);
    block_arrays_ = launch.arrays;
  }
  return true;
}

void DerivedData::follow_event(std::uint32_t warp, std::uint32_t lane, double clock, bool is_new_lane, bool is_drawn) {
  const std::optional<EventId> id = block_ ? block_->order().event_at(warp, clock) : std::nullopt;
  if (id && event_ && event_->id == *id && !is_new_lane && (is_event_drawn_ || !is_drawn)) return;
  is_event_drawn_ = is_drawn;
  event_.reset();
  provenance_ = {};
  if (!id) return;
  event_ = block_->detail(*id, is_drawn);
  const TraceEvent& event = *event_->event;
  if (event.space() == Space::Shared && event_->site->kind == SiteKind::Load && has_lane(good_lanes(event), lane)) {
    provenance_ = block_->provenance(*id, lane);
  }
}

void DerivedData::forget_launch() {
  forget_block();
  provenance_ = {};
  schedule_.reset();
  moment_ = {};
  moment_ns_.reset();
  history_ = {};
}

void DerivedData::forget_block() {
  block_.reset();
  event_.reset();
}

const ScheduleState& DerivedData::moment(double ns) const {
  if (schedule_ && std::exchange(moment_ns_, ns) != ns) moment_ = schedule_->at(ns);
  return moment_;
}

std::optional<std::uint32_t> DerivedData::sm_of(std::uint64_t block) const {
  if (!schedule_ || block >= schedule_->block_count()) return std::nullopt;
  return schedule_->sm_of(block);
}

std::optional<Span> DerivedData::time_on_sm(std::uint64_t block) const {
  if (!sm_of(block)) return std::nullopt;
  return Span{schedule_->start_ns(block), schedule_->end_ns(block)};
}

}  // namespace wg::viz
