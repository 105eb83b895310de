// The first picture of a launch, for the time in which its kernel is still being disassembled.
#pragma once

#include <optional>

#include "core/trace/events.h"

namespace wg {

class Recording;

/// What is certain about a run's first launch before it is made. The kernel has no sites and no listings, since the
/// machine code decides those, and so nothing can be counted or traced. It is never among a run's events.
struct LaunchOutline {
  Kernel kernel;
  /// With no occupancy, and none of the limits that only an engine knows.
  LaunchBegin begin;
};

/// `run`, which has no launch yet, as it will be when the outlined one begins on `device`. Empty if the launch may not
/// fit there, since only an engine can say why; and if the outline, which may come from another machine, makes no
/// sense.
[[nodiscard]] std::optional<Recording> outlined_run(const Recording& run, const LaunchOutline& outline,
                                                    const Device& device);

}  // namespace wg
