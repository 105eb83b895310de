// The ways in which the Navigator moves its cursor: playing, stepping and jumping.
#include <algorithm>
#include <cmath>
#include <utility>

#include "core/analysis/costs/memory_model.h"
#include "core/explain/comparison.h"
#include "viz/model/navigation/navigator.h"
#include "viz/model/navigation/pace.h"
#include "viz/model/navigation/poses.h"
#include "viz/model/navigation/stops.h"

namespace wg::viz {
namespace {

constexpr int kMinSpeedSteps = -3;
constexpr int kMaxSpeedSteps = 4;

/// The pace at speed 1, in seconds on the wall clock.
constexpr double kSecondsPerWave = 2;
constexpr double kMinLaunchSeconds = 8;
constexpr double kMaxLaunchSeconds = 24;
constexpr double kRestSeconds = 1;
constexpr double kControlSeconds = 1;
constexpr double kRequestSeconds = 1.8;
constexpr double kSecondsPerWavefront = 0.12;
constexpr double kInterleavedHurry = 5;

constexpr double kPosePhase = 0.55;

double seconds_for(const EventDetail& event) {
  if (event.cost.requests == 0) return kControlSeconds;
  return kRequestSeconds + kSecondsPerWavefront * static_cast<double>(event.wavefronts.size());
}

}  // namespace

void Navigator::advance(double seconds) {
  if (!animating()) return;
  seconds *= speed();
  if (!is_calm_) played_seconds_ += seconds;
  if (inside_block()) {
    advance_block(seconds);
  } else if (time() < duration()) {
    const double length = std::clamp(kSecondsPerWave * static_cast<double>(schedule_ ? schedule_->waves() : 1),
                                     kMinLaunchSeconds, kMaxLaunchSeconds);
    cursor_.set_launch_time(std::min(duration(), time() + seconds / length * duration()));
  } else {
    rest_seconds_ += seconds;
    if (rest_seconds_ >= kRestSeconds) cursor_.set_launch_time(rest_seconds_ = 0);
  }
  derive_cursor();
}

void Navigator::keep_pace_with(const Navigator& lead) {
  view_ = View::Gpu;
  played_seconds_ = lead.played_seconds_;
  const double time = lead.cursor_.launch_time();
  const bool is_timed = share_a_clock(*recording_, *lead.recording_) || lead.duration() == 0;
  cursor_.set_launch_time(is_timed ? time : time / lead.duration() * duration());
  if (has_shape()) derive_cursor();
}

void Navigator::keep_pace_with(const Navigator& lead, EventId counterpart) {
  view_ = View::Block;
  played_seconds_ = lead.played_seconds_;
  playing_ = lead.animating();
  selection_.warp = counterpart.warp;
  chosen_lane_ = lead.selection_.lane;
  const Span span = block_->order().spans(counterpart.warp)[counterpart.index];
  cursor_.set_block_clock(std::lerp(span.start, span.end, std::min<double>(lead.phase(), kEndPhase)));
  derive_cursor();
}

void Navigator::on(action::CompareRequests action) {
  compares_requests_ = action.on;
  on(action::Show{View::Compare});
}

/// Events last from a few cycles to thousands, so the pace is set by the events that steps go to, not by the clock.
void Navigator::advance_block(double seconds) {
  const Span span = event_span();
  const double hurry = playing_ && interleaves_ ? kInterleavedHurry : 1;
  const double reached = phase() + hurry * seconds / (draws_requests() ? seconds_for(*event_) : kPlainSeconds);
  if (reached < kEndPhase && !(is_calm_ && finishing_step_)) {
    cursor_.set_block_clock(std::lerp(span.start, span.end, reached));
  } else if (finishing_step_) {
    cursor_.set_block_clock(std::lerp(span.start, span.end, kEndPhase));
    finishing_step_ = false;
  } else {
    const EventOrder& order = block_->order();
    const bool is_last = interleaves_ ? event_->id == order.interleaved().back()
                                      : event_->id.index + 1 == order.spans(selection_.warp).size();
    cursor_.set_block_clock(is_last ? 0 : span.end);
  }
}

void Navigator::pose_at(EventId id) {
  selection_.warp = id.warp;
  const Span span = block_->order().spans(id.warp)[id.index];
  cursor_.set_block_clock(std::lerp(
      span.start, span.end, draws_finding() || block_->detail(id).wavefronts.size() > 2 ? kPosePhase : kEndPhase));
}

void Navigator::on(action::PoseAt action) {
  on(action::GoToEvent{action.id, chosen_lane_});
  finishing_step_ = false;
  if (!block_ || action.id.warp != selection_.warp || action.id.index >= block_->order().spans(action.id.warp).size())
    return;
  // A barrier says most as the warp arrives, while others are still on their way.
  if (block_->site(action.id).kind != SiteKind::Barrier) pose_at(action.id);
}

void Navigator::set_calm(bool calm) {
  if (!std::exchange(is_calm_, calm) && calm) playing_ = false;
}

void Navigator::on(action::Pose action) {
  view_ = action.view;
  playing_ = finishing_step_ = interleaves_ = false;
  if (const auto id = block_ ? block_->costliest() : std::nullopt) {
    const LaneMask faulting = faulting_lanes(block_->site(*id), block_->event(*id));
    const LaneMask lanes = faulting != 0 ? faulting : block_->event(*id).mask();
    if (!has_lane(lanes, chosen_lane_)) chosen_lane_ = std::countr_zero(lanes);
    pose_at(*id);
  }
  if (schedule_ && !inside_block()) cursor_.set_launch_time(most_telling_ns(*schedule_, selection_.block));
}

void Navigator::on(action::SelectThread action) {
  if (!has_shape()) return;
  const std::uint32_t warp = std::min(action.warp, warps_in(launch()->begin.block) - 1);
  if (warp != selection_.warp) {
    // Warps run the same code at different times; staying on the same event lets the class compare them.
    if (draws_requests() && event_ && event_->id.index < block_->order().spans(warp).size()) {
      const Span span = block_->order().spans(warp)[event_->id.index];
      cursor_.set_block_clock(std::lerp(span.start, span.end, std::min<double>(phase(), kEndPhase)));
    }
    interleaves_ = finishing_step_ = false;
  }
  selection_.warp = warp;
  chosen_lane_ = std::min(action.lane, kWarpSize - 1);
}

void Navigator::on(action::Show action) {
  view_ = action.view;
  finishing_step_ = false;
  if (inside_block()) cursor_.set_block_clock(cursor_.is_in_block() ? cursor_.block_clock() : 0);
}

void Navigator::on(action::TogglePlay /*action*/) {
  playing_ = !playing_;
  finishing_step_ = false;
}

void Navigator::on(action::ChangeSpeed action) {
  speed_steps_ = std::clamp(speed_steps_ + action.steps, kMinSpeedSteps, kMaxSpeedSteps);
}

void Navigator::on(action::Seek action) {
  if (is_sizing(view_)) return;
  playing_ = finishing_step_ = false;
  const double time = std::clamp(action.time, 0.0, duration());
  inside_block() ? cursor_.set_block_clock(time) : cursor_.set_launch_time(time);
}

void Navigator::stop_at_event(double clock) {
  cursor_.set_block_clock(clock);
  playing_ = false;
  finishing_step_ = draws_requests();
}

void Navigator::step(Stride stride, int direction) {
  playing_ = false;
  const double now = cursor_.launch_time();
  if (stride == Stride::Wave || (stride == Stride::Request && !inside_block())) {
    if (!schedule_) return;
    if (inside_block()) on(action::Show{View::Gpu});
    const std::uint32_t sm = selected_sm().value_or(0);
    std::optional<double> stop = direction < 0 ? schedule_->change_before(sm, now) : schedule_->change_after(sm, now);
    if (stride == Stride::Wave) {
      stop = wave_stop(*launch()->schedule, blocks_at_once(*recording_->device(), launch()->begin), now, direction);
    }
    cursor_.set_launch_time(stop.value_or(direction < 0 ? 0 : duration()));
    return;
  }
  if (!event_) return;
  if (!inside_block()) {
    on(action::Show{View::Block});
    derive_cursor();
  }
  const auto stop_from = [&](double clock) { return block_stop(*block_, stride, followed_warp(), clock, direction); };
  if (stride == Stride::Barrier) {
    on(action::Seek{*stop_from(time())});
  } else if (const auto stop = stop_from(event_span().start)) {
    stop_at_event(*stop);
  } else if (direction < 0) {
    stop_at_event(event_span().start);
  }
}

void Navigator::on(action::GoToEvent action) {
  if (!block_ || action.id.warp >= block_->trace().warps.size() ||
      action.id.index >= block_->order().spans(action.id.warp).size())
    return;
  if (!inside_block()) view_ = View::Block;
  const LaneMask lanes = block_->event(action.id).mask();
  selection_.warp = action.id.warp;
  chosen_lane_ = has_lane(lanes, action.lane % kWarpSize) ? action.lane % kWarpSize : std::countr_zero(lanes);
  stop_at_event(block_->order().start(action.id));
}

void Navigator::on(action::RunToLine action) {
  if (!block_) return;
  const double from = inside_block() ? cursor_.block_clock() : -1;
  if (const auto id = next_arrival(*block_, action.line, followed_warp(), from))
    on(action::GoToEvent{*id, selection_.lane});
}

}  // namespace wg::viz
