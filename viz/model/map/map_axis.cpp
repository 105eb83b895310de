#include "viz/model/map/map_axis.h"

#include "core/analysis/steps/launch_steps.h"
#include "viz/model/navigation/navigator_parts.h"

namespace wg::viz {
namespace {

class MapAxis final : public TimeAxis {
 public:
  [[nodiscard]] double duration(const NavigatorParts& parts) const override { return parts.has_shape() ? 1 : 0; }
  [[nodiscard]] double time(const NavigatorParts& parts) const override { return parts.map.share(); }
  void set_time(NavigatorParts& parts, double time) const override { parts.map.set_share(time); }
  void pose(NavigatorParts& parts) const override { set_time(parts, 1); }
  [[nodiscard]] std::string clock_text(const NavigatorParts& /*parts*/) const override { return {}; }

  void step(NavigatorParts& parts, Stride /*stride*/, int direction) const override {
    const LaunchSteps* steps = parts.map.steps();
    if (steps == nullptr) return;
    const ThreadId thread = parts.selection().thread_id();
    const std::span<const LineStep> own = steps->of(thread);
    const StepMoment now = parts.map.moment();
    const std::size_t done = steps->steps_through(thread, now.round);
    const std::size_t next = direction > 0 ? (now.is_end ? 0 : done) : done - (now.is_end ? 1 : 2);
    parts.map.step_to(next < own.size() ? std::optional(own[next].round) : std::nullopt);
  }
};

}  // namespace

const TimeAxis& map_axis() {
  static const MapAxis kAxis;
  return kAxis;
}

}  // namespace wg::viz
