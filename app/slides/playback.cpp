#include "app/slides/playback.h"

#include <algorithm>
#include <cmath>

#include "viz/model/navigation/pace.h"
#include "viz/model/navigation/stops.h"

namespace wg::app {
namespace {

constexpr double kStillSeconds = 3;
constexpr double kLaunchSeconds = 8;
constexpr double kRequestSeconds = 2;
constexpr double kMinSeconds = 2;
constexpr double kMaxSeconds = 30;
/// The share of an event's frames that rest on its finished picture, just short of the next event.
constexpr double kRestShare = 0.25;

}  // namespace

Playback::Playback(const viz::Navigator& navigator, const Clip& clip, int frames_per_second)
    : stops_{clip.from * navigator.duration()}, frame_seconds_(1.0 / frames_per_second) {
  const double end = clip.to * navigator.duration();
  double seconds = navigator.duration() > 0 ? kLaunchSeconds * (clip.to - clip.from) : kStillSeconds;
  // Events last from a few cycles to thousands, so inside a block the pace is set by the events.
  if (navigator.inside_block() && navigator.duration() > 0) {
    const auto warp = navigator.interleaves() ? std::nullopt : std::optional(navigator.selection().warp);
    const auto event_after = [&](double clock) {
      return viz::block_stop(*navigator.block(), viz::Stride::Request, warp, clock, 1);
    };
    stops_.front() = std::clamp(event_after(-1).value_or(0), stops_.front(), end);
    for (auto start = event_after(stops_.front()); start && *start < end; start = event_after(*start))
      stops_.push_back(*start);
    const bool unfolds = navigator.view() == viz::View::Block || navigator.view() == viz::View::Compare;
    seconds = static_cast<double>(stops_.size()) * (unfolds ? kRequestSeconds : viz::kPlainSeconds);
  }
  stops_.push_back(end);
  seconds = clip.seconds > 0 ? clip.seconds : std::clamp(seconds, kMinSeconds, kMaxSeconds);
  frames_ = std::max(1, static_cast<int>(std::lround(seconds * frames_per_second)));
}

void Playback::step(viz::Navigator& navigator) {
  const std::size_t stretches = stops_.size() - 1;
  const double place = static_cast<double>(stretches) * frame_++ / std::max(1, frames_ - 1);
  const std::size_t stretch = std::min(static_cast<std::size_t>(place), stretches - 1);
  double phase = place - static_cast<double>(stretch);
  if (navigator.inside_block()) phase = std::min(phase / (1 - kRestShare), viz::kEndPhase);
  // This moves what only shows a direction, such as the pulses on a wire.
  navigator.advance(frame_seconds_);
  navigator.apply(viz::action::Seek{std::lerp(stops_[stretch], stops_[stretch + 1], phase)});
  if (!navigator.playing()) navigator.apply(viz::action::TogglePlay{});
}

}  // namespace wg::app
