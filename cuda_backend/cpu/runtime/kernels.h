// Finds a program's kernels, and answers for them as a driver would.
#pragma once

#include "cuda_backend/cpu/launch_request.h"
#include "cuda_backend/cpu/runtime/runtime.h"

namespace wg::engine::cpu {

/// `function` is the kernel's host function, which is also its cudaKernel_t. Fails the call if it is none.
[[nodiscard]] RegisteredKernel& find_kernel(Runtime& runtime, const void* function);

/// One of the module's own, which the program need not have registered. `symbol` is its plan's.
[[nodiscard]] RegisteredKernel& kernel_named(Runtime& runtime, RegisteredModule& module, const std::string& symbol);

/// As they are now. The carve-out is the one in effect: `carveout_percent`, else the kernel's, else what its own or the
/// device's cache preference comes to.
[[nodiscard]] KernelAttributes attributes_of(Runtime& runtime, const RegisteredKernel& kernel,
                                             std::optional<int> carveout_percent = {});

/// What a launch that ran has left the GPU with. Fails the call for one that did not run.
[[nodiscard]] cudaError_t fault_of(LaunchResult result);

inline void require_carveout(int percent) { require(percent >= cudaSharedmemCarveoutDefault && percent <= 100); }

inline void require_cache_preference(cudaFuncCache preference) {
  require(static_cast<unsigned>(preference) <= cudaFuncCachePreferEqual);
}

}  // namespace wg::engine::cpu
