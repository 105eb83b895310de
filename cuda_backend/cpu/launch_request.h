// A launch as the runtime hands it to the CPU engine, and what comes of it.
#pragma once

#include <functional>
#include <stdexcept>

#include "cuda_backend/cpu/memory/child_work.h"
#include "cuda_backend/engine/device_limits.h"
#include "cuda_backend/engine/host/host_watch.h"
#include "cuda_backend/plan/plan.h"

namespace wg::engine::cpu {

/// The program needs something that the engine lacks. The message names it, and the Diagnostics have gone out.
struct Unsupported : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct LaunchRequest {
  /// They must outlive the engine.
  const ModulePlan* module = nullptr;
  const KernelPlan* kernel = nullptr;
  KernelAttributes attributes;
  LaunchShape shape;
  void** arguments = nullptr;
  bool is_cooperative = false;
  CallOrigin origin;
  /// These two are as in ProgramLaunch.
  bool is_graph_node = false;
  std::string_view parent;
  /// For a kernel that may call the runtime.
  const DeviceRuntime* runtime = nullptr;
  /// Lets the program go on for a moment, with any calls of the engine. Without it a kernel that waits does so for
  /// ever.
  std::function<void()> pause;
};

/// Each but the first stands for the CUDA error of that name.
enum class LaunchResult {
  Done,
  /// The kernel did not run.
  InvalidValue,
  LaunchOutOfResources,
  CooperativeLaunchTooLarge,
  /// A real GPU tells of these at the next call that waits for it, and at every call after that.
  IllegalAddress,
  MisalignedAddress,
  Assert,
  LaunchFailure,
};

}  // namespace wg::engine::cpu
