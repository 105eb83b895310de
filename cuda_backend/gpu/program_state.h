// What the GPU engine knows of the program and of its GPU, from one launch to the next.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cuda_backend/engine/memory/unwritten_memory.h"
#include "cuda_backend/gpu/launch_request.h"
#include "cuda_backend/gpu/pending_work.h"
#include "cuda_backend/gpu/program_clock.h"
#include "cuda_backend/gpu/replay/surface_arrays.h"
#include "cuda_backend/gpu/replay/twin_modules.h"

namespace wg::engine::gpu {

/// A kernel that the program has registered with the runtime. The plans are null for one that we did not build.
struct KnownKernel {
  std::string symbol;
  const ModulePlan* module = nullptr;
  const KernelPlan* plan = nullptr;

  [[nodiscard]] const Kernel* description() const { return plan != nullptr ? plan->kernel.get() : nullptr; }
};

/// What the program is linked with, besides the runtime and the system's own libraries.
enum class Libraries {
  None,
  /// Some that might write to device memory without passing the hook, so all of it counts as written.
  Others,
  /// The driver, or one such as cuBLAS, which surely do.
  OfTheGpu,
};

struct ProgramState {
  explicit ProgramState(Libraries linked);

  [[nodiscard]] bool is_on_first_device() const;
  /// Drops what is kept for replays, if it is another context's.
  void follow_context();
  /// Call this before the context is destroyed.
  void forget_context(CUdevice of_device);
  /// The allocations that a launch of one of our kernels starts with.
  [[nodiscard]] MemoryMap memory_for(const KnownKernel& kernel, const LaunchRequest& request);
  /// Whether the kernel's code looks made to wait for memory to change.
  [[nodiscard]] bool may_wait(const KnownKernel& kernel, const LaunchRequest& request) const;

  Driver driver;
  /// That of the first launch, which is the only one that is studied.
  std::optional<CUdevice> first_device;
  Device device;
  CUcontext context = nullptr;
  std::optional<ProgramClock> clock;
  CUdevice clock_device = 0;

  Libraries libraries;
  PendingWork pending{driver};
  int open_captures = 0;
  /// Where a launch of each kernel has waited. Later ones are not replayed to find that out again.
  std::map<const KernelPlan*, std::uint32_t> polls;

  MemoryMap memory;
  UnwrittenMemory unwritten;
  SurfaceArrays surface_arrays;
  std::uint32_t allocations = 0;
  std::map<const ModulePlan*, std::vector<Allocation>> variables;
  bool has_device_heap = false;
  TwinModules twins{driver};
};

}  // namespace wg::engine::gpu
