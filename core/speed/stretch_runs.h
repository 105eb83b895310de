// How often each stretch of a kernel has run, from the counts of its sites.
#pragma once

#include <optional>
#include <vector>

#include "core/speed/kernel_code.h"

namespace wg {

struct StretchRuns {
  double warps = 0;
  double lanes = 0;
  /// One that is in it, or else in the stretch that leads to it.
  std::optional<std::uint32_t> site;
};

/// A stretch with a site has that site's counts. The others follow, since as many lanes leave a stretch as enter it.
/// Where that leaves it open, as for an if and an else with no access, each side gets half.
[[nodiscard]] std::vector<StretchRuns> runs_of(const KernelCode& code, const Kernel& kernel, const LaunchBegin& begin,
                                               const Counts& counts);

}  // namespace wg
