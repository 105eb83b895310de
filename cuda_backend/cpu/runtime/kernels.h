// Finds a program's kernels, and answers for them as a driver would.
#pragma once

#include "cuda_backend/cpu/runtime/runtime.h"

namespace wg::engine::cpu {

/// `function` is the kernel's host function, which is also its cudaKernel_t. Fails the call if it is none.
[[nodiscard]] RegisteredKernel& find_kernel(Runtime& runtime, const void* function);

/// As they are now. The carve-out is the one in effect: `carveout_percent`, else the kernel's, else what its own or the
/// device's cache preference comes to.
[[nodiscard]] KernelAttributes attributes_of(Runtime& runtime, const RegisteredKernel& kernel,
                                             std::optional<int> carveout_percent = {});

inline void require_carveout(int percent) { require(percent >= cudaSharedmemCarveoutDefault && percent <= 100); }

inline void require_cache_preference(cudaFuncCache preference) {
  require(static_cast<unsigned>(preference) <= cudaFuncCachePreferEqual);
}

}  // namespace wg::engine::cpu
