#include "viz/model/playback/time_axis.h"

#include <algorithm>

#include "viz/model/navigation/navigator_parts.h"

namespace wg::viz {
namespace {

/// On the wall clock: a whole timeline that is played evenly, and a film of a view that has nothing to play.
constexpr double kEvenSeconds = 8;
constexpr double kStillSeconds = 3;

}  // namespace

double TimeAxis::time(const NavigatorParts& parts) const {
  if (clock_ == Clock::Own) return parts.playhead.time_on(*this);
  return clock_ == Clock::Block ? parts.playhead.cursor().block_clock() : parts.playhead.cursor().launch_time();
}

void TimeAxis::set_time(NavigatorParts& parts, double time) const {
  switch (clock_) {
    case Clock::Launch:
      return parts.playhead.cursor().set_launch_time(time);
    case Clock::Block:
      return parts.playhead.cursor().set_block_clock(time);
    case Clock::Own:
      return parts.playhead.set_time_on(*this, time);
  }
}

void TimeAxis::seek(NavigatorParts& parts, double time) const {
  set_time(parts, std::clamp(time, 0.0, duration(parts)));
  parts.playhead.pause();
}

void TimeAxis::advance(NavigatorParts& parts, double seconds) const {
  const double now = time(parts);
  const double end = duration(parts);
  if (now < end) {
    set_time(parts, std::min(end, now + seconds / play_seconds(parts) * end));
  } else if (parts.playhead.rest(seconds)) {
    set_time(parts, 0);
  }
}

void TimeAxis::pose(NavigatorParts& parts) const { set_time(parts, duration(parts) / 2); }

StepControls TimeAxis::step_controls(const NavigatorParts& parts) const {
  return {"One step on (Right)", {launch_stepper(parts)}};
}

FilmPace TimeAxis::film_pace(const NavigatorParts& parts, double from, double to) const {
  const double end = duration(parts);
  return {.stops = {from * end, to * end}, .seconds = end > 0 ? kEvenSeconds * (to - from) : kStillSeconds};
}

double TimeAxis::play_seconds(const NavigatorParts& /*parts*/) const { return kEvenSeconds; }

Stepper TimeAxis::launch_stepper(const NavigatorParts& parts) {
  return {"launch", "P, N", action::SelectLaunch{parts.selection().launch - 1}, action::NextLaunch{}};
}

}  // namespace wg::viz
