#include "viz/model/playback/block_axis.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/analysis/races/moments.h"
#include "core/explain/wording.h"
#include "viz/model/navigation/navigator_parts.h"
#include "viz/model/playback/launch_axis.h"
#include "viz/model/playback/pace.h"
#include "viz/model/playback/stops.h"

namespace wg::viz {
namespace {

/// The pace at speed 1, in seconds on the wall clock.
constexpr double kPlainSeconds = 0.7;
constexpr double kControlSeconds = 1;
constexpr double kRequestSeconds = 1.8;
constexpr double kSecondsPerWavefront = 0.12;
constexpr double kFilmRequestSeconds = 2;
constexpr double kInterleavedHurry = 5;

/// Events last from a few cycles to thousands, so the pace is set by the events that steps go to, not by the clock.
class BlockAxis final : public TimeAxis {
 public:
  explicit BlockAxis(bool unfolds) : TimeAxis(Clock::Block), unfolds_(unfolds) {}

  [[nodiscard]] bool unfolds_requests() const override { return unfolds_; }

  [[nodiscard]] double duration(const NavigatorParts& parts) const override {
    return parts.derived.event() != nullptr ? parts.derived.block()->order().duration() : 0;
  }

  [[nodiscard]] std::string clock_text(const NavigatorParts& parts) const override {
    const EventOrder& order = parts.derived.block()->order();
    const bool all = parts.playhead.interleaves();
    return fmt::format("event {} of {}",
                       grouped(all ? parts.playhead.events_begun(parts) : parts.derived.event()->id.index + 1),
                       grouped(all ? order.interleaved().size() : order.spans(parts.selection().warp).size()));
  }

  void step(NavigatorParts& parts, Stride stride, int direction) const override {
    if (stride == Stride::Wave) {
      step_out_of_block(parts, direction);
      return;
    }
    if (parts.derived.event() == nullptr) return;
    Playhead& playhead = parts.playhead;
    const double start = playhead.event_span(parts).start;
    const std::optional<double> stop = block_stop(*parts.derived.block(), stride, playhead.followed_warp(parts),
                                                  stride == Stride::Barrier ? time(parts) : start, direction);
    if (stride == Stride::Barrier) {
      seek(parts, *stop);
    } else if (stop || direction < 0) {
      playhead.stop_at_event(stop.value_or(start), parts);
    }
  }

  void advance(NavigatorParts& parts, double seconds) const override {
    Playhead& playhead = parts.playhead;
    const EventDetail& event = *parts.derived.event();
    const Span span = playhead.event_span(parts);
    const double hurry = playhead.playing() && playhead.interleaves() ? kInterleavedHurry : 1;
    const double reached = playhead.phase(parts) + hurry * seconds / seconds_for(event);
    if (reached < kEndPhase && !(playhead.is_calm() && playhead.is_finishing_step())) {
      set_time(parts, std::lerp(span.start, span.end, reached));
    } else if (playhead.is_finishing_step()) {
      set_time(parts, std::lerp(span.start, span.end, kEndPhase));
      playhead.end_step();
    } else {
      const EventOrder& order = parts.derived.block()->order();
      const bool is_last = playhead.interleaves() ? event.id == order.interleaved().back()
                                                  : event.id.index + 1 == order.spans(parts.selection().warp).size();
      set_time(parts, is_last ? 0 : span.end);
    }
  }

  void enter(NavigatorParts& parts) const override {
    set_time(parts, parts.playhead.cursor().is_in_block() ? time(parts) : 0);
  }

  void pose(NavigatorParts& parts) const override {
    const TracedBlock* block = parts.derived.block();
    const std::optional<EventId> id = block != nullptr ? block->costliest() : std::nullopt;
    if (!id) return;
    const LaneMask faulting = faulting_lanes(block->site(*id), block->event(*id));
    const LaneMask lanes = faulting != 0 ? faulting : block->event(*id).mask();
    if (!has_lane(lanes, parts.selector.chosen_lane())) parts.selector.take_lane(std::countr_zero(lanes));
    parts.playhead.pose_at(*id, parts);
  }

  [[nodiscard]] StepControls step_controls(const NavigatorParts& /*parts*/) const override {
    return {"To the next request or other event (Right)",
            {{"line", "Shift+Left, Shift+Right", action::StepBack{Stride::Line}, action::Step{Stride::Line}},
             {"barrier", "Ctrl+Left, Ctrl+Right", action::StepBack{Stride::Barrier}, action::Step{Stride::Barrier}}}};
  }

  [[nodiscard]] FilmPace film_pace(const NavigatorParts& parts, double from, double to) const override {
    const double length = duration(parts);
    if (length == 0) return TimeAxis::film_pace(parts, from, to);
    const auto event_after = [&](double clock) {
      return block_stop(*parts.derived.block(), Stride::Request, parts.playhead.followed_warp(parts), clock, 1);
    };
    const double end = to * length;
    FilmPace pace{.stops = {std::clamp(event_after(-1).value_or(0), from * length, end)}, .rests = true};
    for (auto start = event_after(pace.stops.front()); start && *start < end; start = event_after(*start))
      pace.stops.push_back(*start);
    pace.seconds = static_cast<double>(pace.stops.size()) * (unfolds_ ? kFilmRequestSeconds : kPlainSeconds);
    pace.stops.push_back(end);
    return pace;
  }

 private:
  [[nodiscard]] double seconds_for(const EventDetail& event) const {
    if (!unfolds_) return kPlainSeconds;
    if (event.cost.requests == 0) return kControlSeconds;
    return kRequestSeconds + kSecondsPerWavefront * static_cast<double>(event.wavefronts.size());
  }

  static void step_out_of_block(NavigatorParts& parts, int direction) {
    if (parts.derived.schedule() == nullptr) return;
    parts.view.on(action::Show{View::Gpu}, parts);
    launch_axis().step(parts, Stride::Wave, direction);
  }

  bool unfolds_;
};

}  // namespace

const TimeAxis& block_axis() {
  static const BlockAxis kAxis(false);
  return kAxis;
}

const TimeAxis& request_axis() {
  static const BlockAxis kAxis(true);
  return kAxis;
}

}  // namespace wg::viz
