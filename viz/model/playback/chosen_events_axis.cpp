#include "viz/model/playback/chosen_events_axis.h"

#include <algorithm>

#include "viz/model/navigation/navigator_parts.h"
#include "viz/model/playback/block_axis.h"
#include "viz/model/playback/stops.h"

namespace wg::viz {
namespace {

constexpr double kFilmedEventSeconds = 2;

}  // namespace

std::optional<EventId> ChosenEventsAxis::event_at(const TracedBlock& block, std::uint32_t warp, double clock) const {
  const auto is_chosen = [&](EventId id) { return merit_(block, id) > 0; };
  const std::optional<EventId> now = block.order().event_at(warp, clock);
  if (!now || is_chosen(*now)) return now;
  const std::optional<EventId> before = find_event(block.order(), warp, clock, -1, is_chosen);
  return before ? before : find_event(block.order(), warp, clock, 1, is_chosen);
}

bool ChosenEventsAxis::is_at_one(const NavigatorParts& parts) const {
  return parts.derived.event() != nullptr && merit_(*parts.derived.block(), parts.derived.event()->id) > 0;
}

std::optional<double> ChosenEventsAxis::stop(const NavigatorParts& parts, double clock, int direction) const {
  const TracedBlock& block = *parts.derived.block();
  const std::optional<EventId> id = find_event(block.order(), parts.playhead.followed_warp(parts), clock, direction,
                                               [&](EventId each) { return merit_(block, each) > 0; });
  return id ? std::optional(block.order().start(*id)) : std::nullopt;
}

double ChosenEventsAxis::duration(const NavigatorParts& parts) const { return request_axis().duration(parts); }

std::string ChosenEventsAxis::clock_text(const NavigatorParts& parts) const { return request_axis().clock_text(parts); }

void ChosenEventsAxis::step(NavigatorParts& parts, Stride stride, int direction) const {
  if (stride != Stride::Request || parts.derived.event() == nullptr)
    return request_axis().step(parts, stride, direction);
  if (const std::optional<double> next = stop(parts, parts.playhead.event_span(parts).start, direction))
    parts.playhead.stop_at_event(*next, parts);
}

void ChosenEventsAxis::advance(NavigatorParts& parts, double seconds) const {
  if (is_at_one(parts) || parts.playhead.is_finishing_step()) return request_axis().advance(parts, seconds);
  const std::optional<double> next = stop(parts, time(parts), 1);
  if (const std::optional<double> clock = next ? next : stop(parts, -1, 1)) {
    set_time(parts, *clock);
  } else {
    parts.playhead.pause();
  }
}

void ChosenEventsAxis::enter(NavigatorParts& parts) const {
  request_axis().enter(parts);
  if (!is_at_one(parts)) pose(parts);
  parts.playhead.pause();
}

void ChosenEventsAxis::pose(NavigatorParts& parts) const {
  const TracedBlock* block = parts.derived.block();
  if (block == nullptr) return;
  const std::size_t warps = block->trace().warps.size();
  std::optional<EventId> best;
  int most = 0;
  // Warps that only fetch for the others have none.
  for (std::size_t turn = 0; turn < warps && !best; ++turn) {
    const auto warp = static_cast<std::uint32_t>((parts.selection().warp + turn) % warps);
    for (std::size_t index = 0; index < block->order().spans(warp).size(); ++index) {
      const int merit = merit_(*block, {warp, index});
      if (merit > most) best = EventId{warp, index};
      most = std::max(most, merit);
    }
  }
  if (best) parts.playhead.pose_at(*best, parts);
}

StepControls ChosenEventsAxis::step_controls(const NavigatorParts& parts) const {
  return {"To the next event that this view draws (Right)", request_axis().step_controls(parts).steppers};
}

FilmPace ChosenEventsAxis::film_pace(const NavigatorParts& parts, double from, double to) const {
  const double length = duration(parts);
  FilmPace pace{.rests = true};
  for (auto start = length == 0 ? std::nullopt : stop(parts, from * length - 1, 1); start && *start < to * length;
       start = stop(parts, *start, 1)) {
    pace.stops.push_back(*start);
  }
  if (pace.stops.empty()) return TimeAxis::film_pace(parts, from, to);
  pace.seconds = static_cast<double>(pace.stops.size()) * kFilmedEventSeconds;
  pace.stops.push_back(to * length);
  return pace;
}

}  // namespace wg::viz
