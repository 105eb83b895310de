#include "viz/model/playback/poses.h"

#include <algorithm>
#include <cmath>

#include "viz/model/block/traced_block.h"

namespace wg::viz {

std::uint64_t most_telling_block(const Kernel& kernel, const Launch& launch) {
  const auto faults = [&](const WarpTrace& warp) {
    return std::ranges::any_of(warp.events,
                               [&](const TraceEvent& e) { return faulting_lanes(kernel.sites[e.site()], e) != 0; });
  };
  for (const auto& [block, trace] : launch.traces) {
    if (std::ranges::any_of(trace.warps, faults)) return block;
  }
  return std::next(launch.traces.begin(), static_cast<std::ptrdiff_t>(launch.traces.size() / 2))->first;
}

double most_telling_ns(const ScheduleIndex& schedule, std::uint64_t block) {
  constexpr int kSteps = 64;
  double ns = schedule.duration_ns() / 2;
  for (int step = kSteps / 2; step < kSteps; ++step) {
    const double later = schedule.duration_ns() * step / kSteps;
    const ScheduleState moment = schedule.at(later);
    if (moment.residents.empty()) continue;
    ns = later;
    if (4 * moment.finished >= schedule.block_count() || schedule.block_count() < 4) break;
  }
  if (block >= schedule.block_count()) return ns;
  const auto during = [&](double part) { return std::lerp(schedule.start_ns(block), schedule.end_ns(block), part); };
  const double running_ns = schedule.waves() > 2 ? during(0.5) : std::clamp(ns, during(0.3), during(0.9));
  return std::abs(running_ns - ns) < schedule.duration_ns() / 4 ? running_ns : ns;
}

}  // namespace wg::viz
