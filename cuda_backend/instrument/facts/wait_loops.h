// Finds the loops in which a kernel may wait for memory to change.
#pragma once

#include "cuda_backend/plan/plan.h"
#include "cuda_backend/ptx/kernel_code.h"

namespace wg::instrument {

/// Fills in the plan's `waits`, given its `origins`.
void find_wait_loops(KernelPlan& plan, const ptx::KernelCode& code);

}  // namespace wg::instrument
