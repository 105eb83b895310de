#include "viz/model/speed/roofline.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/analysis/costs/shapes.h"
#include "core/explain/comparison.h"
#include "core/explain/kernel_name.h"

namespace wg::viz {
namespace {

constexpr std::uint32_t kNearLaunches = 8;

}  // namespace

Roofline::Roofline(SpeedModel& speeds, const Launch& selected) {
  const Recording& recording = speeds.recording();
  const std::shared_ptr<const Speed> own = speeds.of(selected);
  is_of_doubles = own && own->work.fp64_flops > own->work.fp32_flops;
  const Hardware hardware(*recording.device());
  peak_flops_per_ns = hardware[is_of_doubles ? Rate::Fp64Flops : Rate::Fp32Flops];
  bytes_per_ns = hardware[Rate::DramBytes];
  const auto add = [&](const Launch& launch) {
    const auto is_alike = [&](const RoofPoint& point) {
      return point.launch->begin.kernel == launch.begin.kernel && is_same_shape(point.launch->begin, launch.begin);
    };
    const std::shared_ptr<const Speed> speed = std::ranges::any_of(points, is_alike) ? nullptr : speeds.of(launch);
    if (!speed || speed->flops_per_byte() <= 0 || (speed->work.fp64_flops > speed->work.fp32_flops) != is_of_doubles)
      return;
    const bool is_measured = launch.timing && launch.timing->median_us > 0;
    points.push_back(
        {&launch, launch.begin.trial ? variant_name(launch.begin) : short_kernel_name(recording.kernel_of(launch).name),
         speed->flops_per_byte(), speed->flops() / (is_measured ? 1000 * launch.timing->median_us : speed->time_ns()),
         is_measured});
  };
  add(selected);
  const auto tell_apart = [&](RoofPoint& point) {
    const auto is_namesake = [&](const RoofPoint& other) {
      return other.launch->begin.kernel == point.launch->begin.kernel;
    };
    if (std::ranges::count_if(points, is_namesake) > 1 && !point.launch->begin.trial)
      point.label = fmt::format("{}: {}", point.launch->begin.launch, point.label);
  };
  const std::uint32_t number = selected.begin.trial ? selected.begin.trial->of_launch : selected.begin.launch;
  for (std::size_t other = number - std::min(number, kNearLaunches);
       other < std::min<std::size_t>(number + kNearLaunches, recording.launches().size()); ++other)
    add(recording.launches()[other]);
  std::ranges::for_each(points, tell_apart);
  for (const auto& [key, trial] : recording.trials()) {
    if (trial.begin.trial->of_launch == number && is_right(trial)) add(trial);
  }

  const auto power_below = [](double value) { return static_cast<int>(std::floor(std::log10(value))); };
  least_x = power_below(ridge()) - 1;
  most_x = power_below(ridge()) + 2;
  most_y = power_below(peak_flops_per_ns) + 1;
  for (const RoofPoint& point : points) {
    least_x = std::min(least_x, power_below(point.flops_per_byte));
    most_x = std::max(most_x, power_below(point.flops_per_byte) + 1);
  }
  least_y = power_below(roof_at(std::pow(10.0, least_x)));
  for (const RoofPoint& point : points) least_y = std::min(least_y, power_below(point.flops_per_ns));
}

double Roofline::roof_at(double flops_per_byte) const {
  return std::min(peak_flops_per_ns, flops_per_byte * bytes_per_ns);
}

Point Roofline::place(Rect plot, double flops_per_byte, double flops_per_ns) const {
  return {plot.x + plot.w * fraction(std::log10(flops_per_byte) - least_x, most_x - least_x),
          plot.bottom() - plot.h * fraction(std::log10(flops_per_ns) - least_y, most_y - least_y)};
}

}  // namespace wg::viz
