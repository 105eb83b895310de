#include "viz/model/speed/scheduler_run.h"

#include <algorithm>
#include <cmath>

namespace wg::viz {

SchedulerRun::SchedulerRun(const SchedulerLoad& load, std::uint32_t warp_count, std::uint32_t most_warps)
    : warps(std::max(warp_count, 1U)) {
  constexpr double kRounds = 3;
  constexpr double kMostNeeded = 1e6;
  const double round = load.instructions + load.waiting_cycles;
  cycles = std::max(kRounds * round, most_warps * load.instructions + round);
  busy_share = std::min(1.0, warps * load.instructions / round);
  warps_needed = static_cast<std::uint32_t>(std::min(kMostNeeded, std::ceil(round / load.instructions)));
  std::vector<double> ready(warps);
  for (double now = 0; now < cycles;) {
    const auto next = std::ranges::min_element(ready);
    const double start = std::max(now, *next);
    now = start + load.instructions;
    turns.push_back({static_cast<std::uint32_t>(next - ready.begin()), *next, start, now, now + load.waiting_cycles});
    *next = turns.back().waited_until;
  }
}

}  // namespace wg::viz
