// The CPU engine: a simulated GPU inside the user's program. The runtime API is built on this.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>

#include "cuda_backend/cpu/device_state.h"
#include "cuda_backend/cpu/launch_request.h"
#include "cuda_backend/engine/launch/launch_policy.h"

namespace wg::engine::cpu {

class LoadedModule;
struct Program;

/// Where a __device__, __constant__ or __managed__ variable lies in DeviceMemory.
struct VariablePlace {
  std::uint64_t address = 0;
  std::uint64_t bytes = 0;
};

/// Not thread-safe. Methods throw Unsupported, EndProgram, and std::exception for a failure of the engine itself.
class Engine {
 public:
  /// `client` and `host` must outlive this. Sends the Device.
  Engine(Client& client, HostWatch& host, Configure settings, SimulatedGpu gpu);
  ~Engine();

  /// Before the first launch.
  void take_twins_from(TwinSource source) { policy_.take_twins_from(std::move(source)); }

  [[nodiscard]] DeviceMemory& memory() { return state_.memory; }
  [[nodiscard]] Textures& textures() { return state_.textures; }

  /// A module is loaded when it is first used.
  [[nodiscard]] std::optional<VariablePlace> find_variable(const ModulePlan& module, std::string_view symbol);
  /// As kernels have it.
  [[nodiscard]] std::uint64_t address_of_kernel(const ModulePlan& module, std::string_view symbol);

  /// Runs the kernel to its end, and waits for the viewer if that wants to stop.
  [[nodiscard]] LaunchResult launch(const LaunchRequest& request);
  /// What the latest launch has asked the runtime for.
  [[nodiscard]] std::vector<ChildWork> take_child_work() { return std::exchange(state_.output.runtime_calls, {}).work; }

  /// Whether a GPU would take the launch.
  [[nodiscard]] bool fits(const LaunchRequest& request) const;
  /// The program has been waiting so long for launches that have paused. Past the timeout they end it.
  void note_waited(std::chrono::duration<double> time) { policy_.note_waited(time); }

  /// Writes what kernels have printed to stdout. A real GPU does so only when the program waits for it or launches
  /// again.
  void flush_output() { state_.output.flush(); }
  [[nodiscard]] bool has_output() const { return !state_.output.printed.empty(); }

  /// Frees all memory but managed variables, and gives the other variables their first values again.
  void reset();

  void set_limits(KernelLimits limits) { state_.limits = limits; }
  /// Whether a kernel has needed the heap, which fixes its size until a reset.
  [[nodiscard]] bool has_heap() const { return state_.heap.has_value(); }

  /// A steady clock that stands still while the program waits for the viewer.
  [[nodiscard]] std::chrono::nanoseconds program_time() const { return policy_.time_without_stops(); }

 private:
  LoadedModule& load(const ModulePlan& module);
  /// Throws Unsupported.
  const Program& program_of(const LaunchRequest& request);

  Client* client_;
  HostWatch* host_;
  DeviceState state_;
  LaunchPolicy policy_;
  std::map<const ModulePlan*, std::unique_ptr<LoadedModule>> modules_;
};

}  // namespace wg::engine::cpu
