// The GPU engine: what happens inside the user's program at each launch.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <regex>
#include <string>

#include "cuda_backend/engine/host_calls.h"
#include "cuda_backend/engine/launch_stop.h"
#include "cuda_backend/engine/unwritten_memory.h"
#include "cuda_backend/gpu/launch_request.h"
#include "cuda_backend/gpu/program_clock.h"
#include "cuda_backend/gpu/surface_arrays.h"

namespace wg::gpu {

/// A kernel that the program has registered with the runtime. The plans are null for one that we did not build.
struct KnownKernel {
  std::string symbol;
  const ModulePlan* module = nullptr;
  const KernelPlan* plan = nullptr;

  [[nodiscard]] const Kernel* description() const { return plan != nullptr ? plan->kernel.get() : nullptr; }
};

/// Makes the program's own launch. Returns the runtime's words for its error, if it was refused.
using RealLaunch = std::function<std::optional<std::string>()>;

/// Not thread-safe. Methods need the program's CUDA context to be current; they throw EndProgram, or
/// std::runtime_error if the program's memory could not be put back.
class Engine {
 public:
  /// `viewer` and `plan` must outlive this.
  /// Unless it `sees_all_writes`, all memory counts as written.
  Engine(Viewer& viewer, Configure settings, const ProgramPlan& plan, bool sees_all_writes);

  [[nodiscard]] const Driver& driver() const { return driver_; }
  [[nodiscard]] SurfaceArrays& surface_arrays() { return surface_arrays_; }

  void note_allocated(std::uint64_t base, std::uint64_t bytes, bool managed);
  void note_freed(std::uint64_t base);
  /// Either address may be the host's.
  void note_copied(std::uint64_t to, std::uint64_t from, std::uint64_t bytes, cudaMemcpyKind kind);
  /// A fill, or a copy to or from a variable. `name` is the variable's.
  void note_host_call(HostCallKind kind, std::uint64_t address, std::uint64_t bytes, std::string name = {});
  /// The host has written somewhere within these bytes, if they are the device's.
  void note_written(std::uint64_t address, std::uint64_t bytes) { unwritten_.note_written(address, bytes); }
  /// Call this before the context is destroyed.
  void forget_context(CUdevice device);
  void note_capture(int change) { open_captures_ += change; }

  void note_event_recorded(CUevent event);
  void note_event_destroyed(CUevent event);
  [[nodiscard]] std::optional<float> elapsed_ms(CUevent start, CUevent end) const;

  /// Whether it is the program's own, and one that the user wants to see.
  [[nodiscard]] bool watches(const KnownKernel& kernel) const;
  /// Calls `real` exactly once, unless it throws.
  void launch(const KnownKernel& kernel, const LaunchRequest& request, const RealLaunch& real);
  /// Lists the launch of a graph that runs whole. `reason` follows "since".
  void note_untouched_graph(const std::string& reason);

 private:
  struct KernelState {
    std::uint32_t id = 0;
    std::uint32_t launches = 0;
  };

  [[nodiscard]] bool is_on_first_device();
  [[nodiscard]] std::optional<std::string> reason_to_leave_alone(const KnownKernel& kernel);
  KernelState& introduce(const KnownKernel& kernel);
  /// Fills in `begin` and sends it. Returns the limit that the launch breaks.
  std::optional<std::string> begin(LaunchBegin& begin, const KnownKernel& kernel, const LaunchRequest& request,
                                   const MemoryMap& memory);
  /// As LaunchStop::Fit.
  std::optional<std::string> fit(LaunchBegin& begin, const LaunchRequest& trial);
  [[nodiscard]] MemoryMap memory_for(const KnownKernel& kernel, const LaunchRequest& request);
  /// Runs the passes, unless the launch is broken, and waits for the viewer. Returns whether it has noted what the
  /// launch will write.
  bool study(const KnownKernel& kernel, const LaunchRequest& request, LaunchBegin begin, bool is_broken,
             MemoryMap memory, LaunchFeed& feed);
  void restart_clock(const LaunchRequest& request);
  [[nodiscard]] LaunchFeed feed() { return {*viewer_, settings_, budget_, launches_}; }

  Viewer* viewer_;
  Configure settings_;
  std::regex kernel_pattern_;
  Driver driver_;
  std::optional<CUdevice> first_device_;
  Device device_;
  std::optional<ProgramClock> clock_;
  CUdevice clock_device_ = 0;

  MemoryMap memory_;
  UnwrittenMemory unwritten_;
  bool sees_all_writes_;
  SurfaceArrays surface_arrays_;
  std::uint32_t allocations_ = 0;
  std::map<const ModulePlan*, std::vector<Allocation>> variables_;
  bool has_device_heap_ = false;
  int open_captures_ = 0;

  std::map<std::pair<const ModulePlan*, std::string>, KernelState> kernels_;
  std::uint32_t next_foreign_id_ = 0;
  std::uint32_t launches_ = 0;
  DetailBudget budget_;
};

}  // namespace wg::gpu
