#include "viz/model/map/map_axis.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/analysis/steps/launch_steps.h"
#include "core/explain/wording.h"
#include "viz/model/map/series.h"
#include "viz/model/navigation/navigator_parts.h"

namespace wg::viz {
namespace {

/// The pace at speed 1, in seconds on the wall clock.
constexpr double kSecondsPerRound = 1.1;
constexpr double kMostSecondsByLines = 40;
constexpr double kSecondsByBlocks = 5;
constexpr double kSecondsPerRepeat = 0.12;
constexpr double kSecondsAtEnd = 2;
/// How far Page Down goes in a launch that is shown block by block.
constexpr double kWaveShare = 0.1;

bool is_in_series(const NavigatorParts& parts) {
  return parts.selection().trial == 0 && series_of(*parts.recording, parts.selection().launch).size() >= kLeastSeries;
}

/// The index of the thread's next step in that direction; none past either end.
std::optional<std::size_t> next_step(const LaunchSteps& steps, ThreadId thread, StepMoment now, int direction) {
  const std::span<const LineStep> own = steps.of(thread);
  const std::size_t done = steps.steps_through(thread, now.round);
  const bool is_on_step = !now.is_end && done > 0 && own[done - 1].round == now.round;
  const std::size_t next = direction > 0 ? (now.is_end ? 0 : done) : done - (is_on_step ? 2 : 1);
  return next < own.size() ? std::optional(next) : std::nullopt;
}

class MapAxis final : public TimeAxis {
 public:
  [[nodiscard]] double duration(const NavigatorParts& parts) const override { return parts.has_shape() ? 1 : 0; }
  [[nodiscard]] double time(const NavigatorParts& parts) const override { return parts.map.share(); }
  void set_time(NavigatorParts& parts, double time) const override { parts.map.set_share(time); }
  void pose(NavigatorParts& parts) const override { set_time(parts, 1); }
  [[nodiscard]] bool plays_unasked() const override { return false; }

  void enter(NavigatorParts& parts) const override { parts.playhead.pause(); }

  void start_playing(NavigatorParts& parts) const override {
    if (time(parts) < 1) return;
    // A simulation goes on from where it is; anything else starts again.
    if (!has_repeat(parts)) set_time(parts, 0);
  }

  void advance(NavigatorParts& parts, double seconds) const override {
    if (time(parts) < 1) {
      const bool is_stepping = parts.map.is_by_lines() && !parts.map.plays_lines();
      const double share = time(parts) + seconds / play_seconds(parts);
      is_stepping ? parts.map.set_share_of_lines(share) : set_time(parts, share);
    } else if (has_repeat(parts)) {
      if (parts.playhead.rest(seconds / kSecondsPerRepeat))
        play_on(parts, next_repeat(*parts.recording, parts.selection().launch, 1), 1);
    } else if (parts.playhead.rest(seconds / kSecondsAtEnd)) {
      play_past_end(parts);
    }
  }

  [[nodiscard]] std::string clock_text(const NavigatorParts& parts) const override {
    const StepMoment now = parts.map.moment();
    if (const LaunchSteps* steps = parts.map.steps(); steps != nullptr && !now.is_end) {
      const ThreadId thread = parts.selection().thread_id();
      return fmt::format("line {} · step {} of {}{}", steps->rounds()[now.round].line,
                         grouped(steps->steps_through(thread, now.round)), grouped(steps->of(thread).size()),
                         steps->is_capped(thread) ? " kept" : "");
    }
    const ScheduleIndex* schedule = parts.derived.schedule();
    if (time(parts) < 1 && schedule != nullptr) {
      return fmt::format("{} of {} done", grouped(parts.derived.moment(time(parts) * schedule->duration_ns()).finished),
                         counted(parts.launch()->begin.grid.volume(), "block"));
    }
    const std::uint32_t launch = parts.selection().launch;
    if (!parts.recording->end()) return fmt::format("after launch {}", grouped(launch));
    return fmt::format("after launch {} of {}", grouped(launch), grouped(parts.recording->launches().size()));
  }

  void step(NavigatorParts& parts, Stride stride, int direction) const override {
    const LaunchSteps* steps = parts.map.steps();
    if (steps == nullptr || (stride == Stride::Wave && !parts.map.plays_lines())) {
      const double from = parts.map.is_by_lines() ? 1 : time(parts);
      return set_time(parts, from >= 1 && direction > 0 ? 0 : std::round(from / kWaveShare + direction) * kWaveShare);
    }
    const ThreadId thread = parts.selection().thread_id();
    const std::span<const LineStep> own = steps->of(thread);
    std::optional<std::size_t> next = next_step(*steps, thread, parts.map.moment(), direction);
    if (stride == Stride::Barrier) {
      const auto has_barrier = [&](std::size_t step) {
        return step + 1 < own.size() && own[step + 1].barriers > own[step].barriers;
      };
      while (next && !has_barrier(*next))
        next = *next + direction < own.size() ? std::optional(*next + direction) : std::nullopt;
    }
    if (!next && direction < 0 && !own.empty() && !parts.map.moment().is_end) next = 0;
    parts.map.step_to(next ? std::optional(own[*next].round) : std::nullopt);
  }

  [[nodiscard]] StepControls step_controls(const NavigatorParts& parts) const override {
    return {"The selected thread's next line (Right)",
            {{"barrier", "Ctrl+Left, Right", action::StepBack{Stride::Barrier}, action::Step{Stride::Barrier}},
             launch_stepper(parts)}};
  }

  [[nodiscard]] FilmPace film_pace(const NavigatorParts& parts, double from, double to) const override {
    FilmPace pace{.stops = {from, to}, .seconds = play_seconds(parts) * (to - from)};
    if (from > 0 || to < 1 || !is_in_series(parts)) return pace;
    std::vector<std::uint32_t> series = series_of(*parts.recording, parts.selection().launch);
    // From its last launch there would be nothing left to see.
    if (series.back() != parts.selection().launch)
      std::erase_if(series, [&](std::uint32_t launch) { return launch < parts.selection().launch; });
    pace.stops.assign(series.size() + 1, 1);
    pace.seconds = kSecondsPerRepeat * static_cast<double>(series.size());
    pace.launches = std::move(series);
    return pace;
  }

 private:
  [[nodiscard]] double play_seconds(const NavigatorParts& parts) const override {
    if (!parts.map.is_by_lines()) return kSecondsByBlocks;
    return std::min(kMostSecondsByLines, kSecondsPerRound * static_cast<double>(parts.map.steps()->rounds().size()));
  }

  /// Whether the launch comes again, or has done so in a program that is still running.
  [[nodiscard]] static bool has_repeat(const NavigatorParts& parts) {
    const Recording& recording = *parts.recording;
    const std::uint32_t launch = parts.selection().launch;
    if (parts.selection().trial != 0) return false;
    if (next_repeat(recording, launch, 1)) return true;
    const std::optional<std::uint32_t> last = next_repeat(recording, launch, -1);
    return last && is_running(parts) && recording.launches().size() < launch + (launch - *last);
  }

  [[nodiscard]] static bool is_running(const NavigatorParts& parts) {
    return parts.control.live() && !parts.recording->end();
  }

  /// Goes to the launch once it has been studied. With none, lets the program make another.
  static void play_on(NavigatorParts& parts, std::optional<std::uint32_t> launch, double share) {
    if (!launch) {
      if (parts.control.can_resume()) parts.control.resume(true);
    } else if (parts.recording->launches()[*launch - 1].ended || parts.recording->stopped_at() == launch ||
               !is_running(parts)) {
      parts.selector.on(action::SelectLaunch{*launch}, parts);
      parts.map.set_share(share);
    }
  }

  static void play_past_end(NavigatorParts& parts) {
    const std::uint32_t launch = parts.selection().launch;
    const bool has_next = launch < parts.recording->launches().size();
    if (parts.map.loops() && is_in_series(parts)) {
      play_on(parts, series_of(*parts.recording, launch).front(), 1);
    } else if (parts.map.loops()) {
      parts.map.set_share(0);
    } else if (parts.selection().trial == 0 && (has_next || is_running(parts))) {
      play_on(parts, has_next ? std::optional(launch + 1) : std::nullopt, 0);
    } else {
      parts.playhead.pause();
    }
  }
};

}  // namespace

const TimeAxis& map_axis() {
  static const MapAxis kAxis;
  return kAxis;
}

}  // namespace wg::viz
