#include "viz/model/playback/launch_axis.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/analysis/costs/memory_model.h"
#include "core/explain/wording.h"
#include "viz/model/geometry.h"
#include "viz/model/navigation/navigator_parts.h"
#include "viz/model/playback/block_axis.h"
#include "viz/model/playback/poses.h"
#include "viz/model/playback/stops.h"

namespace wg::viz {
namespace {

/// The pace at speed 1, in seconds on the wall clock.
constexpr double kSecondsPerWave = 2;
constexpr double kMinLaunchSeconds = 8;
constexpr double kMaxLaunchSeconds = 24;

class LaunchAxis : public TimeAxis {
 public:
  LaunchAxis() : TimeAxis(Clock::Launch) {}

  [[nodiscard]] double duration(const NavigatorParts& parts) const override {
    return parts.derived.schedule() != nullptr ? parts.derived.schedule()->duration_ns() : 0;
  }

  [[nodiscard]] std::string clock_text(const NavigatorParts& parts) const override {
    const Device& device = *parts.recording->device();
    // A simulated schedule's length would be taken for the kernel's time, of which it says nothing.
    if (device.simulated) return fmt::format("{:.0f}% played", 100 * fraction(time(parts), duration(parts)));
    return fmt::format("{} of {}", schedule_time_text(device, time(parts)),
                       schedule_time_text(device, duration(parts)));
  }

  void step(NavigatorParts& parts, Stride stride, int direction) const override {
    if (stride == Stride::Line || stride == Stride::Barrier) {
      step_into_block(parts, stride, direction);
    } else if (parts.derived.schedule() != nullptr) {
      set_time(parts, next_stop(parts, stride, direction).value_or(direction < 0 ? 0 : duration(parts)));
    }
  }

  void pose(NavigatorParts& parts) const override {
    // For its warp and lane.
    block_axis().pose(parts);
    if (const ScheduleIndex* schedule = parts.derived.schedule())
      set_time(parts, most_telling_ns(*schedule, parts.selection().block));
  }

  [[nodiscard]] StepControls step_controls(const NavigatorParts& parts) const override {
    return {"To where a block next starts or ends on this SM (Right)",
            {{"wave", "Page Up, Page Down", action::StepBack{Stride::Wave}, action::Step{Stride::Wave}},
             launch_stepper(parts)}};
  }

 private:
  [[nodiscard]] double play_seconds(const NavigatorParts& parts) const override {
    const ScheduleIndex* schedule = parts.derived.schedule();
    return std::clamp(kSecondsPerWave * static_cast<double>(schedule != nullptr ? schedule->waves() : 1),
                      kMinLaunchSeconds, kMaxLaunchSeconds);
  }

  [[nodiscard]] std::optional<double> next_stop(const NavigatorParts& parts, Stride stride, int direction) const {
    const double now = time(parts);
    if (stride == Stride::Wave) {
      const Launch& launch = *parts.launch();
      return wave_stop(*launch.schedule, blocks_at_once(*parts.recording->device(), launch.begin), now, direction);
    }
    const ScheduleIndex& schedule = *parts.derived.schedule();
    const std::uint32_t sm = parts.derived.sm_of(parts.selection().block).value_or(0);
    return direction < 0 ? schedule.change_before(sm, now) : schedule.change_after(sm, now);
  }

  static void step_into_block(NavigatorParts& parts, Stride stride, int direction) {
    if (parts.derived.event() == nullptr) return;
    parts.view.on(action::Show{View::Block}, parts);
    parts.settle_cursor();
    block_axis().step(parts, stride, direction);
  }
};

class ComparedLaunchAxis final : public LaunchAxis {
 public:
  [[nodiscard]] double duration(const NavigatorParts& parts) const override {
    return std::max(LaunchAxis::duration(parts), parts.playhead.compared_duration());
  }
};

class NoAxis final : public LaunchAxis {
 public:
  [[nodiscard]] double duration(const NavigatorParts& /*parts*/) const override { return 0; }
  void seek(NavigatorParts& /*parts*/, double /*time*/) const override {}
};

}  // namespace

const TimeAxis& launch_axis() {
  static const LaunchAxis kAxis;
  return kAxis;
}

const TimeAxis& compared_launch_axis() {
  static const ComparedLaunchAxis kAxis;
  return kAxis;
}

const TimeAxis& no_axis() {
  static const NoAxis kAxis;
  return kAxis;
}

}  // namespace wg::viz
