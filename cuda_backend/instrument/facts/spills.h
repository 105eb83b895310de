// Finds the accesses to local memory that only the machine code has, and works out how often each is made.
#pragma once

#include <span>

#include "cuda_backend/instrument/facts/machine_code.h"
#include "cuda_backend/plan/plan.h"
#include "cuda_backend/ptx/kernel_code.h"

namespace wg::instrument {

/// Appends their sites to the plan's, so it comes after all that goes by the sites of the code. `machine` is by unit.
void add_spills(KernelPlan& plan, const ptx::KernelCode& code, std::span<const MachineCode> machine);

}  // namespace wg::instrument
