// How long a warp takes if nothing else is in its way: the chains of instructions that need each other's results.
#pragma once

#include <span>

#include "core/speed/stretch_runs.h"

namespace wg {

/// Sums over all of a launch's warps, each taken to be as slow as the slowest of its block.
struct WarpPaths {
  double cycles = 0;
  /// How often a warp stops for global or local memory. Loads that are on their way together are one stop.
  double memory_stops = 0;
};

/// `latencies` has the cycles of each site's access, or 0 where the instruction's own hold. `leads` is by site too.
[[nodiscard]] WarpPaths warp_paths(const KernelCode& code, const Kernel& kernel, std::span<const StretchRuns> runs,
                                   std::span<const double> latencies, std::span<const double> leads);

}  // namespace wg
