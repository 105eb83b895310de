// What a kernel's faults and failures mean: for the user, and for the program.
#pragma once

#include <span>

#include "cuda_backend/cpu/execute/state.h"
#include "cuda_backend/cpu/launch_request.h"

namespace wg::engine::cpu {

[[nodiscard]] LaunchResult result_of(const SiteFault& fault, std::span<const Site> sites);
[[nodiscard]] LaunchResult result_of(const BlockFailure& failure);

/// Throws Unsupported if it is the engine that has failed.
[[nodiscard]] Finding finding_of(const BlockFailure& failure, const LaunchState& launch, const Kernel& kernel);

/// Tells an access to freed memory, or to the host's, from another one out of bounds.
[[nodiscard]] Problem refined_problem(const SiteFault& fault, const DeviceMemory& memory);

}  // namespace wg::engine::cpu
