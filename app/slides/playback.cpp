#include "app/slides/playback.h"

#include <algorithm>
#include <cmath>

#include "viz/model/playback/pace.h"

namespace wg::app {
namespace {

constexpr double kMinSeconds = 2;
constexpr double kMaxSeconds = 30;
/// The share of an event's frames that rest on its finished picture, just short of the next event.
constexpr double kRestShare = 0.25;
constexpr double kSecondsPerLevel = 1.6;
/// A zoom rests on its first picture, and on its last.
constexpr double kZoomRestShare = 0.12;

}  // namespace

Playback::Playback(const viz::Navigator& navigator, const Clip& clip, int frames_per_second)
    : pace_(navigator.film_pace(clip.from, clip.to)),
      zoom_(navigator.view() == viz::View::Map ? clip.zoom : 0),
      frame_seconds_(1.0 / frames_per_second) {
  if (zoom_ > 0) pace_.seconds = kSecondsPerLevel * zoom_ / (1 - 2 * kZoomRestShare);
  const double seconds = clip.seconds > 0 ? clip.seconds : std::clamp(pace_.seconds, kMinSeconds, kMaxSeconds);
  frames_ = std::max(1, static_cast<int>(std::lround(seconds * frames_per_second)));
}

void Playback::step(viz::Navigator& navigator) {
  if (zoom_ > 0) {
    const double share = static_cast<double>(frame_++) / std::max(1, frames_ - 1);
    const double moved = std::clamp((share - kZoomRestShare) / (1 - 2 * kZoomRestShare), 0.0, 1.0);
    return navigator.apply(viz::action::ZoomMap{.level = zoom_ * moved});
  }
  const std::size_t stretches = pace_.stops.size() - 1;
  const double place = static_cast<double>(stretches) * frame_++ / std::max(1, frames_ - 1);
  const std::size_t stretch = std::min(static_cast<std::size_t>(place), stretches - 1);
  double phase = place - static_cast<double>(stretch);
  if (pace_.rests) phase = std::min(phase / (1 - kRestShare), viz::kEndPhase);
  if (!pace_.launches.empty()) return navigator.apply(viz::action::SelectLaunch{pace_.launches[stretch]});
  // This moves what only shows a direction, such as the pulses on a wire.
  navigator.advance(frame_seconds_);
  navigator.apply(viz::action::Seek{std::lerp(pace_.stops[stretch], pace_.stops[stretch + 1], phase)});
  if (navigator.axis().plays_unasked() && !navigator.playing()) navigator.apply(viz::action::TogglePlay{});
}

}  // namespace wg::app
