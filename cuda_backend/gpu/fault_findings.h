// Puts what the probes caught into words.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "cuda_backend/gpu/access_guard.h"

namespace wg::gpu {

/// Its launch is the caller's to fill in.
[[nodiscard]] Finding error_finding(std::string kind, std::int32_t file, std::uint32_t line, std::string message);

/// One for each line and kind of problem.
[[nodiscard]] std::vector<Finding> fault_findings(std::span<const SiteFault> faults, const Kernel& kernel, Dim3 grid,
                                                  Dim3 block, std::span<const Array> arrays);

}  // namespace wg::gpu
