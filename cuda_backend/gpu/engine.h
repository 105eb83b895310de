// The GPU engine: what the hook tells of the program's calls, and asks at each launch.
#pragma once

#include <driver_types.h>

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "cuda_backend/engine/launch/launch_policy.h"
#include "cuda_backend/gpu/program_state.h"
#include "cuda_backend/gpu/work_timer.h"

namespace wg::engine::gpu {

/// Not thread-safe. Methods need the program's CUDA context to be current; they throw EndProgram, or
/// std::runtime_error if the program's memory could not be put back.
class Engine {
 public:
  /// What start_timing() has given.
  using Stamps = std::unique_ptr<WorkTimer::Stamps>;

  /// `client` and `host` must outlive this, and so must the plans of the kernels that it is given.
  Engine(Client& client, HostWatch& host, Configure settings, Libraries libraries, TwinSource twins)
      : host_(&host), only_times_(settings.only_times), state_(libraries), policy_(client, host, std::move(settings)) {
    policy_.take_twins_from(std::move(twins));
  }

  [[nodiscard]] const Driver& driver() const { return state_.driver; }
  [[nodiscard]] SurfaceArrays& surface_arrays() { return state_.surface_arrays; }
  [[nodiscard]] PendingWork& pending() { return state_.pending; }
  [[nodiscard]] HostWatch& host() { return *host_; }
  [[nodiscard]] bool only_times() const { return only_times_; }
  /// No stream that is given to the engine is null.
  [[nodiscard]] StreamKey key_of(CUstream stream) const;

  /// For a run for times. Null while a graph is being captured.
  [[nodiscard]] Stamps start_timing(CUstream stream);
  void end_timing(Stamps stamps, std::uint32_t call);
  /// Waits for the GPU.
  void report_times();

  void note_allocated(std::uint64_t base, std::uint64_t bytes, bool managed, Pitch pitch = {});
  /// Call this before the memory is freed.
  void note_freed(std::uint64_t base);
  /// Returns the number of its call, or 0.
  std::uint32_t note_transfer(Transfer transfer, CUstream stream, Stamps stamps = nullptr);
  /// Work has been queued that may write anywhere.
  void note_unknown_work() { state_.unwritten.note_unknown_work(); }
  /// Call this before the context is destroyed.
  void forget_context(CUdevice device);
  void note_capture(int change);
  /// The program has asked for one of the driver's functions, whose calls the hook will not see.
  void note_driver_function(std::string_view name);

  void note_stream(CUstream stream, unsigned flags);
  void note_stream_destroyed(CUstream stream);
  void note_stream_waits(CUstream stream, CUevent event);
  void note_host_function(CUstream stream);
  void note_event_recorded(CUevent event, CUstream stream);
  void note_event_destroyed(CUevent event);
  [[nodiscard]] std::optional<float> elapsed_ms(CUevent start, CUevent end) const;

  /// As LaunchPolicy::studies().
  [[nodiscard]] bool studies(const KnownKernel& kernel) const { return policy_.studies(kernel.plan); }
  [[nodiscard]] bool may_wait(const KnownKernel& kernel, const LaunchRequest& request) const {
    return state_.may_wait(kernel, request);
  }
  /// Calls `real` exactly once, unless it throws.
  void launch(const KnownKernel& kernel, const LaunchRequest& request, const RealLaunch& real, Stamps stamps = nullptr);
  /// Lists the launch of a graph that runs whole. `reason` follows "since".
  void note_untouched_graph(std::uint32_t call, const std::string& reason);

  /// How long the program may wait for a launch that polls; empty if there is no limit or no such launch.
  [[nodiscard]] std::optional<std::chrono::duration<double>> time_to_wait();
  /// That time is over. Throws EndProgram if the launch still runs.
  void time_out();

 private:
  /// At the first launch, takes the current GPU for the one to study.
  void choose_device();
  /// In a capture a call only adds a node to a graph.
  [[nodiscard]] bool is_capturing() const { return state_.open_captures > 0; }

  HostWatch* host_;
  bool only_times_;
  ProgramState state_;
  LaunchPolicy policy_;
  std::set<CUstream> non_blocking_;
  std::optional<WorkTimer> timer_;
};

}  // namespace wg::engine::gpu
