// How the Playhead plays, pauses and steps on any axis.
#include "viz/model/playback/playhead.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/explain/comparison.h"
#include "viz/model/navigation/navigator_parts.h"
#include "viz/model/playback/pace.h"

namespace wg::viz {
namespace {

constexpr int kMinSpeedSteps = -3;
constexpr int kMaxSpeedSteps = 4;
/// At speed 1, on the wall clock.
constexpr double kRestSeconds = 1;

}  // namespace

void Playhead::on(action::TogglePlay /*action*/, NavigatorParts& parts) {
  playing_ = !playing_;
  end_step();
  if (playing_) parts.axis().start_playing(parts);
}

void Playhead::on(action::ChangeSpeed action, NavigatorParts& /*parts*/) {
  speed_steps_ = std::clamp(speed_steps_ + action.steps, kMinSpeedSteps, kMaxSpeedSteps);
}

void Playhead::on(action::ToggleInterleaving /*action*/, NavigatorParts& /*parts*/) { interleaves_ = !interleaves_; }

void Playhead::on(action::Seek action, NavigatorParts& parts) { parts.axis().seek(parts, action.time); }

void Playhead::step(Stride stride, int direction, NavigatorParts& parts) {
  parts.axis().step(parts, stride, direction);
  playing_ = false;
}

void Playhead::advance(double seconds, NavigatorParts& parts) {
  seconds *= speed();
  if (!is_calm_) played_seconds_ += seconds;
  // Entering a launch sets this afresh, which must not end a play across launches.
  const bool was_playing = playing_;
  const std::uint32_t launch = parts.selection().shown();
  parts.axis().advance(parts, seconds);
  if (parts.selection().shown() != launch) playing_ = was_playing;
}

bool Playhead::rest(double seconds) {
  rest_seconds_ += seconds;
  if (rest_seconds_ < kRestSeconds) return false;
  rest_seconds_ = 0;
  return true;
}

void Playhead::keep_pace_with(const NavigatorParts& lead, NavigatorParts& parts) {
  parts.view.switch_to(View::Gpu);
  played_seconds_ = lead.playhead.played_seconds_;
  const double time = lead.playhead.cursor_.launch_time();
  const double lead_duration = lead.axis().duration(lead);
  const bool is_timed = share_a_clock(*parts.recording, *lead.recording) || lead_duration == 0;
  cursor_.set_launch_time(is_timed ? time : time / lead_duration * parts.axis().duration(parts));
  parts.settle_cursor();
}

void Playhead::keep_pace_with(const NavigatorParts& lead, EventId counterpart, NavigatorParts& parts) {
  parts.view.switch_to(View::Block);
  played_seconds_ = lead.playhead.played_seconds_;
  playing_ = lead.playhead.animating(lead);
  parts.selector.take_warp(counterpart.warp);
  parts.selector.take_lane(lead.selection().lane);
  const Span span = parts.derived.block()->order().spans(counterpart.warp)[counterpart.index];
  cursor_.set_block_clock(std::lerp(span.start, span.end, std::min<double>(lead.playhead.phase(lead), kEndPhase)));
  parts.settle_cursor();
}

void Playhead::set_calm(bool calm) {
  if (!std::exchange(is_calm_, calm) && calm) playing_ = false;
}

void Playhead::start_launch(const NavigatorParts& parts) {
  cursor_ = {};
  start_block(parts);
  if (const std::optional<double> time = parts.axis().time_of_launch(parts)) set_time_on(parts.axis(), *time);
  rest_seconds_ = 0;
  end_step();
  playing_ = !is_calm_ && parts.axis().plays_unasked();
}

void Playhead::start_block(const NavigatorParts& parts) {
  if (parts.axis().is_inside_block()) {
    cursor_.set_block_clock(0);
  } else {
    // The launch's time leads again, and the block's follows it.
    cursor_.set_launch_time(cursor_.launch_time());
  }
}

double Playhead::time_on(const TimeAxis& axis) const {
  const auto found = own_times_.find(&axis);
  return found == own_times_.end() ? 0 : found->second;
}

bool Playhead::animating(const NavigatorParts& parts) const {
  return (playing_ || is_finishing_step_) && parts.axis().duration(parts) > 0;
}

double Playhead::speed() const { return std::ldexp(1.0, speed_steps_); }

}  // namespace wg::viz
