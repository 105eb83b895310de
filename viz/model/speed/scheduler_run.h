// One scheduler of an SM, simulated: each warp issues for a while and then waits, and the others go on meanwhile.
#pragma once

#include <cstdint>
#include <vector>

#include "core/speed/estimate.h"

namespace wg::viz {

struct SchedulerRun {
  /// In cycles. Before `start` the warp is ready, but another is issuing.
  struct Turn {
    std::uint32_t warp = 0;
    double ready = 0;
    double start = 0;
    double end = 0;
    double waited_until = 0;
  };

  /// `most_warps` decides how many cycles it covers, so that runs with other numbers of warps have the same scale.
  SchedulerRun(const SchedulerLoad& load, std::uint32_t warp_count, std::uint32_t most_warps);

  std::uint32_t warps;
  double cycles;
  /// In the long run, the share of its cycles in which it issues.
  double busy_share;
  /// The fewest warps that keep it busy all the time.
  std::uint32_t warps_needed;
  /// By their starts.
  std::vector<Turn> turns;
};

}  // namespace wg::viz
