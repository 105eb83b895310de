// Which memory each access of a launch is meant for, as far as the code and the arguments tell.
#pragma once

#include <vector>

#include "cuda_backend/cpu/execute/state.h"
#include "cuda_backend/cpu/loaded_module.h"

namespace wg::engine::cpu {

/// By site.
[[nodiscard]] std::vector<Reach> reach_of(const KernelPlan& plan, void* const* arguments, const Program& program,
                                          const LoadedModule& module, const MemoryMap& memory);

}  // namespace wg::engine::cpu
