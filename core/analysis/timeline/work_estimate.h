// Rough times for a run that has not been measured. docs/reference/timeline.md gives the model.
#pragma once

#include "core/trace/recording.h"

namespace wg {

/// How long the host takes to make the call.
[[nodiscard]] double call_ns(const HostCall& call);

/// How long a copy, fill or launch takes once it has begun. `launch` may be null. One that was timed has its own time.
[[nodiscard]] double work_ns(const Device& device, const HostCall& call, const Launch* launch);

}  // namespace wg
