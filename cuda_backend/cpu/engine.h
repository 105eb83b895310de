// The CPU engine: a simulated GPU inside the user's program. The runtime API is built on this.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <string_view>

#include "core/text/regex.h"
#include "cuda_backend/cpu/memory/device_heap.h"
#include "cuda_backend/cpu/memory/device_memory.h"
#include "cuda_backend/cpu/memory/kernel_output.h"
#include "cuda_backend/cpu/memory/textures.h"
#include "cuda_backend/engine/device_limits.h"
#include "cuda_backend/engine/launch_stop.h"

namespace wg::engine::cpu {

class GridRun;
class LoadedModule;
class UndoJournal;
struct Program;

/// The program needs something that the engine lacks. The message names it, and the Diagnostics have gone out.
struct Unsupported : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct SimulatedGpu {
  std::string name;
  std::uint64_t memory_bytes = 0;
  DeviceAttributes attributes;
};

struct LaunchRequest {
  /// Parts of the program's plan.
  const ModulePlan* module = nullptr;
  const KernelPlan* kernel = nullptr;
  KernelAttributes attributes;
  LaunchShape shape;
  void** arguments = nullptr;
  bool is_cooperative = false;
  /// Whether the kernel or the launch asks for clusters, of one block each.
  bool has_cluster_size = false;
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

struct KernelLimits {
  /// What kernels can get from malloc.
  std::uint64_t heap_bytes = 0;
  /// For each thread.
  std::uint64_t stack_bytes = 0;
};

/// Where a __device__, __constant__ or __managed__ variable lies in DeviceMemory.
struct VariablePlace {
  std::uint64_t address = 0;
  std::uint64_t bytes = 0;
};

/// Not thread-safe. Methods throw Unsupported, EndProgram, and std::exception for a failure of the engine itself.
class Engine {
 public:
  /// `viewer` must outlive this. Sends the Device.
  Engine(Client& client, Configure settings, SimulatedGpu gpu);
  ~Engine();

  [[nodiscard]] DeviceMemory& memory() { return memory_; }
  [[nodiscard]] Textures& textures() { return textures_; }

  /// A module is loaded when it is first used.
  [[nodiscard]] std::optional<VariablePlace> find_variable(const ModulePlan& module, std::string_view symbol);

  /// Runs the kernel to its end, and waits for the viewer if that wants to stop.
  [[nodiscard]] LaunchResult launch(const LaunchRequest& request);

  /// Whether a GPU would take the launch.
  [[nodiscard]] bool fits(const LaunchRequest& request) const;
  /// The program has been waiting so long for launches that have paused. Past the timeout they end it.
  void note_waited(std::chrono::duration<double> time);

  /// Writes what kernels have printed to stdout. A real GPU does so only when the program waits for it or launches
  /// again.
  void flush_output() { output_.flush(); }
  [[nodiscard]] bool has_output() const { return !output_.printed.empty(); }

  /// Frees all memory but managed variables, and gives the other variables their first values again.
  void reset();

  void set_limits(KernelLimits limits) { limits_ = limits; }
  /// Whether a kernel has needed the heap, which fixes its size until a reset.
  [[nodiscard]] bool has_heap() const { return heap_.has_value(); }

  /// A steady clock that stands still while the program waits for the viewer.
  [[nodiscard]] std::chrono::nanoseconds program_time() const;

 private:
  LoadedModule& load(const ModulePlan& module);
  /// Throws Unsupported.
  const Program& program_of(const LaunchRequest& request);
  /// Why a launch cannot run.
  struct Misfit {
    LaunchResult result;
    std::string text;
  };

  /// As add_resources().
  std::optional<Misfit> fit(LaunchBegin& begin, const LaunchRequest& request, const KernelAttributes& attributes,
                            const LaunchShape& shape) const;
  /// Notes what the kernel has written. `ends` may be empty.
  void note_output(const KernelPlan& plan, const UndoJournal& journal, StoreEnds ends);
  /// What to do after each round of a launch that may wait for the program.
  [[nodiscard]] std::function<void(const GridRun&)> wait_check(const LaunchRequest& request, UndoJournal& journal,
                                                               LaunchFeed& feed, LaunchStop* stop);
  /// Waits for the viewer.
  void stand_still(LaunchStop& stop, Replays* replays);
  /// Runs the launch, unless `blocks_per_sm` is 0, and waits for the viewer.
  LaunchResult run(const LaunchRequest& request, const Program& program, std::uint32_t blocks_per_sm, LaunchFeed& feed,
                   LaunchStop& stop);

  Client* client_;
  Configure settings_;
  Regex kernel_pattern_;
  SimulatedGpu gpu_;
  Device device_;
  DeviceMemory memory_;
  Textures textures_;
  KernelLimits limits_;
  std::optional<DeviceHeap> heap_;
  const Region* workspace_ = nullptr;
  const Array heap_name_{.name = "device heap"};
  const Array workspace_name_{.name = "grid barrier"};
  std::map<const ModulePlan*, std::unique_ptr<LoadedModule>> modules_;
  std::map<const KernelPlan*, std::uint32_t> launches_of_;
  std::uint32_t launches_ = 0;
  /// Whether the run had room for the latest launch.
  bool is_recorded_ = true;
  /// Those of the launches that have paused.
  std::set<LaunchFeed*> waiting_;
  DetailBudget budget_;
  KernelOutput output_;
  std::chrono::nanoseconds paused_{};
};

}  // namespace wg::engine::cpu
