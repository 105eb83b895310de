// The GPU engine: what happens inside the user's program at each launch.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include "core/text/regex.h"
#include "cuda_backend/engine/launch_stop.h"
#include "cuda_backend/engine/link/host_calls.h"
#include "cuda_backend/engine/memory/unwritten_memory.h"
#include "cuda_backend/gpu/launch_request.h"
#include "cuda_backend/gpu/pending_work.h"
#include "cuda_backend/gpu/program_clock.h"
#include "cuda_backend/gpu/replay/surface_arrays.h"

namespace wg::engine::gpu {

/// A kernel that the program has registered with the runtime. The plans are null for one that we did not build.
struct KnownKernel {
  std::string symbol;
  const ModulePlan* module = nullptr;
  const KernelPlan* plan = nullptr;

  [[nodiscard]] const Kernel* description() const { return plan != nullptr ? plan->kernel.get() : nullptr; }
};

/// Makes the program's own launch. Returns the runtime's words for its error, if it was refused.
using RealLaunch = std::function<std::optional<std::string>()>;

/// What the program is linked with, besides the runtime and the system's own libraries.
enum class Libraries {
  None,
  /// Some that might write to device memory without passing the hook, so all of it counts as written.
  Others,
  /// The driver, or one such as cuBLAS, which surely do.
  OfTheGpu,
};

/// Not thread-safe. Methods need the program's CUDA context to be current; they throw EndProgram, or
/// std::runtime_error if the program's memory could not be put back.
class Engine {
 public:
  /// `viewer` and `plan` must outlive this.
  Engine(Client& client, Configure settings, const ProgramPlan& plan, Libraries libraries);

  [[nodiscard]] const Driver& driver() const { return driver_; }
  [[nodiscard]] SurfaceArrays& surface_arrays() { return surface_arrays_; }
  [[nodiscard]] PendingWork& pending() { return pending_; }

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
  /// The program has asked for one of the driver's functions, whose calls the hook will not see.
  void note_driver_function(std::string_view name);

  void note_event_recorded(CUevent event);
  void note_event_destroyed(CUevent event);
  [[nodiscard]] std::optional<float> elapsed_ms(CUevent start, CUevent end) const;

  /// Whether it is the program's own, and one that the user wants to see.
  [[nodiscard]] bool watches(const KnownKernel& kernel) const;
  /// Whether its code looks made to wait for memory to change.
  [[nodiscard]] bool may_wait(const KnownKernel& kernel, const LaunchRequest& request) const;
  /// Calls `real` exactly once, unless it throws.
  void launch(const KnownKernel& kernel, const LaunchRequest& request, const RealLaunch& real);
  /// Lists the launch of a graph that runs whole. `reason` follows "since".
  void note_untouched_graph(const std::string& reason);

  /// How long the program may wait for a launch that polls; empty if there is no limit or no such launch.
  [[nodiscard]] std::optional<std::chrono::duration<double>> time_to_wait();
  /// That time is over. Throws EndProgram if the launch still runs.
  void time_out();

 private:
  struct KernelState {
    std::uint32_t id = 0;
    std::uint32_t launches = 0;
    /// Where one of its launches has waited. Later ones are not replayed to find that out again.
    std::optional<std::uint32_t> poll;
  };

  struct Studied {
    /// Whether it has been noted what the launch will write.
    bool knows_writes = false;
    /// Where it waits.
    std::optional<std::uint32_t> poll;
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
  /// Runs the passes, unless the launch is broken, and waits for the viewer.
  Studied study(const KnownKernel& kernel, const LaunchRequest& request, LaunchBegin begin, bool is_broken,
                MemoryMap memory, LaunchFeed& feed);
  /// Makes the program's own launch, and returns what `real` does.
  std::optional<std::string> queue(const KnownKernel& kernel, const LaunchRequest& request, const RealLaunch& real,
                                   const Studied& studied);
  /// Drops what is kept for replays, if it is another context's.
  void follow_context();
  void restart_clock(const LaunchRequest& request);
  [[nodiscard]] LaunchFeed feed() { return {*client_, settings_, budget_, launches_}; }

  Client* client_;
  Configure settings_;
  Regex kernel_pattern_;
  Driver driver_;
  std::optional<CUdevice> first_device_;
  Device device_;
  std::optional<ProgramClock> clock_;
  CUdevice clock_device_ = 0;

  MemoryMap memory_;
  UnwrittenMemory unwritten_;
  Libraries libraries_;
  PendingWork pending_{driver_};
  CUcontext context_ = nullptr;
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

}  // namespace wg::engine::gpu
