// The GPU engine: what the hook tells of the program's calls, and asks at each launch.
#pragma once

#include <driver_types.h>

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "cuda_backend/engine/launch/launch_policy.h"
#include "cuda_backend/gpu/program_state.h"

namespace wg::engine::gpu {

/// One end of a copy or fill. The width of an extent is in bytes.
struct Rows {
  std::uint64_t address = 0;
  std::uint64_t pitch = 0;
  std::uint64_t rows_per_slice = 0;

  [[nodiscard]] Rows from(const cudaPos& position) const {
    return {address + (position.z * rows_per_slice + position.y) * pitch + position.x, pitch, rows_per_slice};
  }
  /// To the end of the last row, with the gaps before it.
  [[nodiscard]] std::uint64_t span(const cudaExtent& extent) const {
    if (extent.width * extent.height * extent.depth == 0) return 0;
    return from({extent.width, extent.height - 1, extent.depth - 1}).address - address;
  }
};

/// Not thread-safe. Methods need the program's CUDA context to be current; they throw EndProgram, or
/// std::runtime_error if the program's memory could not be put back.
class Engine {
 public:
  /// `client` must outlive this, and so must the plans of the kernels that it is given.
  Engine(Client& client, Configure settings, Libraries libraries, TwinSource twins)
      : state_(libraries), policy_(client, std::move(settings)) {
    policy_.take_twins_from(std::move(twins));
  }

  [[nodiscard]] const Driver& driver() const { return state_.driver; }
  [[nodiscard]] SurfaceArrays& surface_arrays() { return state_.surface_arrays; }
  [[nodiscard]] PendingWork& pending() { return state_.pending; }

  /// Of a call that this thread is making.
  [[nodiscard]] CallOrigin origin_now() const { return policy_.origin_now(); }
  /// As LaunchPolicy::hold_program().
  [[nodiscard]] PausableClock::Pause hold_program() { return policy_.hold_program(); }

  void note_allocated(CallOrigin origin, std::uint64_t base, std::uint64_t bytes, bool managed, Pitch pitch = {});
  /// Call this before the memory is freed.
  void note_freed(std::uint64_t base);
  /// Either end may be the host's.
  void note_copied(CallOrigin origin, Rows to, Rows from, const cudaExtent& extent, cudaMemcpyKind kind);
  void note_filled(CallOrigin origin, Rows to, const cudaExtent& extent);
  /// Any other call, such as a copy to or from a variable. `name` is the variable's.
  void note_host_call(CallOrigin origin, HostCallKind kind, std::uint64_t address, std::uint64_t bytes,
                      std::string name = {});
  /// The host has written somewhere within these bytes, if they are the device's.
  void note_written(std::uint64_t address, std::uint64_t bytes) { state_.unwritten.note_written(address, bytes); }
  /// Call this before the context is destroyed.
  void forget_context(CUdevice device) { state_.forget_context(device); }
  void note_capture(int change) { state_.open_captures += change; }
  /// The program has asked for one of the driver's functions, whose calls the hook will not see.
  void note_driver_function(std::string_view name);

  void note_event_recorded(CUevent event);
  void note_event_destroyed(CUevent event);
  [[nodiscard]] std::optional<float> elapsed_ms(CUevent start, CUevent end) const;

  /// As LaunchPolicy::studies().
  [[nodiscard]] bool studies(const KnownKernel& kernel) const { return policy_.studies(kernel.plan); }
  [[nodiscard]] bool may_wait(const KnownKernel& kernel, const LaunchRequest& request) const {
    return state_.may_wait(kernel, request);
  }
  /// Calls `real` exactly once, unless it throws.
  void launch(const KnownKernel& kernel, const LaunchRequest& request, const RealLaunch& real);
  /// Lists the launch of a graph that runs whole. `reason` follows "since".
  void note_untouched_graph(const std::string& reason);

  /// How long the program may wait for a launch that polls; empty if there is no limit or no such launch.
  [[nodiscard]] std::optional<std::chrono::duration<double>> time_to_wait();
  /// That time is over. Throws EndProgram if the launch still runs.
  void time_out();

 private:
  /// At the first launch, takes the current GPU for the one to study.
  void choose_device();
  void report(HostCall call, CallOrigin origin);

  ProgramState state_;
  LaunchPolicy policy_;
};

}  // namespace wg::engine::gpu
