#include "viz/model/timeline/call_axis.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/explain/wording.h"
#include "viz/model/navigation/navigator_parts.h"

namespace wg::viz {
namespace {

class CallAxis final : public TimeAxis {
 public:
  [[nodiscard]] double duration(const NavigatorParts& parts) const override {
    return static_cast<double>(timeline(parts).calls.size());
  }

  [[nodiscard]] std::string clock_text(const NavigatorParts& parts) const override {
    const std::optional<CallCursor> at = call_at(timeline(parts), time(parts));
    return at ? fmt::format("call {} of {}", grouped(at->index + 1), grouped(timeline(parts).calls.size()))
              : "before the first call";
  }

  void step(NavigatorParts& parts, Stride /*stride*/, int direction) const override {
    // A stopped program has no later calls yet.
    if (direction > 0 && time(parts) >= duration(parts)) parts.control.resume(true);
    seek(parts, direction < 0 ? std::ceil(time(parts)) - 1 : std::floor(time(parts)) + 1);
  }

  [[nodiscard]] bool plays_unasked() const override { return false; }

  void start_playing(NavigatorParts& parts) const override {
    if (time(parts) >= duration(parts)) set_time(parts, 0);
  }

  void enter(NavigatorParts& parts) const override {
    seek(parts, time(parts) > 0 ? time(parts) : time_of_launch(parts).value_or(duration(parts)));
  }

  [[nodiscard]] std::optional<double> time_of_launch(const NavigatorParts& parts) const override {
    if (parts.selection().launch == 0) return std::nullopt;
    const std::optional<std::size_t> index =
        timeline(parts).index_of(parts.recording->launches()[parts.selection().launch - 1].begin.call);
    return index ? std::optional(time_after(*index)) : std::nullopt;
  }

  /// At the last call that does not only tidy up.
  void pose(NavigatorParts& parts) const override {
    const std::vector<TimedCall>& calls = timeline(parts).calls;
    const auto last = std::find_if(calls.rbegin(), calls.rend(), [](const TimedCall& timed) {
      return timed.unit || timed.call->kind == HostCallKind::Library || is_trouble(timed.call->kind);
    });
    set_time(parts, last != calls.rend() ? static_cast<double>(calls.rend() - last) : duration(parts));
  }

  [[nodiscard]] std::optional<SourceLine> line(const NavigatorParts& parts) const override {
    const std::optional<CallCursor> at = call_at(timeline(parts), time(parts));
    const HostCall* call = at ? timeline(parts).calls[at->index].call : nullptr;
    return call != nullptr && call->file >= 0 ? std::optional(SourceLine{call->file, call->line}) : std::nullopt;
  }

  [[nodiscard]] StepControls step_controls(const NavigatorParts& parts) const override {
    return {"To the host's next call (Right)", {launch_stepper(parts)}};
  }

  [[nodiscard]] FilmPace film_pace(const NavigatorParts& parts, double from, double to) const override {
    FilmPace pace = TimeAxis::film_pace(parts, from, to);
    pace.seconds = play_seconds(parts) * (to - from);
    return pace;
  }

 protected:
  [[nodiscard]] double play_seconds(const NavigatorParts& parts) const override {
    constexpr double kSecondsPerCall = 1.2;
    return std::clamp(kSecondsPerCall * duration(parts), 3.0, 40.0);
  }

 private:
  static const RunTimeline& timeline(const NavigatorParts& parts) { return parts.calls.timeline(*parts.recording); }
};

}  // namespace

const TimeAxis& call_axis() {
  static const CallAxis kAxis;
  return kAxis;
}

std::optional<CallCursor> call_at(const RunTimeline& timeline, double time) {
  time = std::min(time, static_cast<double>(timeline.calls.size()));
  if (time <= 0) return std::nullopt;
  const double index = std::ceil(time) - 1;
  return CallCursor{static_cast<std::size_t>(index), static_cast<float>(time - index)};
}

}  // namespace wg::viz
