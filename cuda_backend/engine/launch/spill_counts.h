// Counts the spills of registers, which only the machine code has, from the sites that run as often.
#pragma once

#include "cuda_backend/engine/device_limits.h"
#include "cuda_backend/plan/plan.h"

namespace wg::engine {

/// `counts` has what an engine has counted of the kernel's other sites.
void add_spill_counts(Counts& counts, const KernelPlan& plan, const LaunchShape& shape);

}  // namespace wg::engine
