// Makes sites follow the machine code. ptxas fuses neighbouring accesses into wider ones, and drops some.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "cuda_backend/instrument/facts/machine_code.h"
#include "cuda_backend/ptx/kernel_code.h"

namespace wg::instrument {

/// A sentence for each way in which the counts will still differ from the machine's, as KernelPlan has them.
struct MachineMatch {
  std::vector<std::string> uncounted;
  std::vector<std::string> inexact;
};

/// The machine code of one of the kernel's functions; empty if it has none of its own. `machine` is by unit.
[[nodiscard]] std::span<const MachineInstruction> machine_code_of(const ptx::KernelCode& code,
                                                                  const ptx::Instance& instance,
                                                                  std::span<const MachineCode> machine);

/// Fills in each site's machine_* and fused_* fields, merges_lanes and predicated.
[[nodiscard]] MachineMatch match_machine_code(ptx::KernelCode& code, std::span<const MachineCode> machine);

}  // namespace wg::instrument
