// Makes sites follow the machine code. ptxas fuses neighbouring accesses into wider ones, and drops some.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "cuda_backend/instrument/machine_code.h"
#include "cuda_backend/ptx/kernel_code.h"

namespace wg::instrument {

/// Fills in each site's machine_* and fused_* fields and merges_lanes. `machine` is by unit.
/// Returns a sentence for each way in which the counts will still differ from the machine's.
[[nodiscard]] std::vector<std::string> match_machine_code(ptx::KernelCode& code, std::span<const MachineCode> machine);

}  // namespace wg::instrument
