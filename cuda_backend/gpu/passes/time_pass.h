// The time pass: how long the kernel takes without probes.
#pragma once

#include "cuda_backend/gpu/replay/kernel_runner.h"

namespace wg::engine::gpu {

/// Only for a launch whose count pass was clean. A kernel that prints is timed by its scheduled clone, which does not.
/// The event's launch is the caller's to fill in.
[[nodiscard]] Timing run_time_pass(KernelRunner& runner);

}  // namespace wg::engine::gpu
