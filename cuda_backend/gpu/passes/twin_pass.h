// The twin pass: the trace pass over a kernel's twin, which is in a module of its own.
#pragma once

#include "cuda_backend/engine/launch/executor.h"
#include "cuda_backend/gpu/replay/kernel_runner.h"
#include "cuda_backend/gpu/replay/twin_modules.h"

namespace wg::engine::gpu {

/// The launch that the twin stands in for, beside what its runner has.
struct TwinSubject {
  const Device* device = nullptr;
  const ModulePlan* module = nullptr;
  const MemoryMap* memory = nullptr;
  const LaunchArrays* arrays = nullptr;
  /// As in PassSetup.
  double watchdog_ms = 0;
  double timeout_seconds = 0;
};

/// Throws as KernelRunner::run() and SavedMemory::save() do.
[[nodiscard]] TwinResult run_twin_pass(KernelRunner& runner, const TwinSubject& subject, const TwinModule& twin,
                                       const TwinRequest& request);

}  // namespace wg::engine::gpu
