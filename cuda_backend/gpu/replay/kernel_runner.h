// Runs a stopped launch again and again, each time from the memory that the program left for it.
#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "cuda_backend/engine/link/client.h"
#include "cuda_backend/gpu/driver/handles.h"
#include "cuda_backend/gpu/launch_request.h"
#include "cuda_backend/gpu/replay/saved_memory.h"
#include "cuda_backend/plan/plan.h"
#include "cuda_backend/probes/control.h"

namespace wg::engine::gpu {

/// A replay ran past the limit. `has_stopped` says whether the kernel has left the GPU.
struct ReplayTimeout : std::exception {
  explicit ReplayTimeout(bool stopped) : has_stopped(stopped) {}
  bool has_stopped;
};

/// Called now and then while a replay runs, with its milliseconds so far. Returns whether it should go on.
using OnTick = std::function<bool(double)>;

inline constexpr std::chrono::milliseconds kUsualTick{25};
/// A clone's frames hold the registers that it saves around each probe.
inline constexpr std::size_t kCloneStackFactor = 4;

/// How to follow a replay while it runs. Both functions are set, or neither.
struct RunMonitor {
  OnTick on_tick;
  /// Makes the kernel leave.
  std::function<void()> stop;
  std::chrono::milliseconds tick = kUsualTick;
};

/// Queues a function of one argument that the instrumenter added to the module of `kernel`.
void launch_helper(const Driver& driver, CUfunction kernel, const char* symbol, const LaunchShape& shape,
                   void* argument, CUstream stream);
/// The same with one thread.
void launch_helper(const Driver& driver, CUfunction kernel, const char* symbol, std::uint64_t argument,
                   CUstream stream);

/// Where the probes of the kernel's module read their settings.
[[nodiscard]] CUdeviceptr control_address(const Driver& driver, CUfunction kernel);

/// Empty if the driver does not know the symbol in the kernel's module.
[[nodiscard]] std::optional<Allocation> module_variable(const Driver& driver, CUfunction kernel,
                                                        const std::string& symbol);

/// The __device__ variables of the kernel's module.
[[nodiscard]] std::vector<Allocation> locate_variables(const Driver& driver, const ModulePlan& module,
                                                       CUfunction kernel);

/// Gives a function the settings that the program has made for its kernel.
void copy_settings(const Driver& driver, CUfunction kernel, CUfunction function);

/// The __constant__ variables that the kernel uses, as far as the driver knows them.
[[nodiscard]] std::vector<Allocation> constant_variables(const Driver& driver, CUfunction kernel,
                                                         const KernelPlan& plan);

/// Queues a short wait, so that what is queued next runs back to back.
void hold(const Driver& driver, CUfunction kernel, CUstream stream);

class KernelRunner {
 public:
  /// While this exists, the replays are those of another shape, code or time limit. The program goes on after one of
  /// those that runs too long, so that is given time to leave.
  class Scope {
   public:
    Scope(KernelRunner& runner, const LaunchRequest& request, const KernelPlan& plan, double timeout_seconds);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    KernelRunner* runner_;
    const LaunchRequest* outer_request_;
    const KernelPlan* outer_plan_;
    std::chrono::duration<double> outer_timeout_;
    bool was_in_scope_;
  };

  /// All the arguments must outlive this.
  KernelRunner(const Driver& driver, const LaunchRequest& request, const KernelPlan& plan, const Client& client,
               double timeout_seconds);
  KernelRunner(const KernelRunner&) = delete;
  KernelRunner& operator=(const KernelRunner&) = delete;

  [[nodiscard]] const Driver& driver() const { return *driver_; }
  [[nodiscard]] const LaunchRequest& request() const { return *request_; }
  [[nodiscard]] const KernelPlan& plan() const { return *plan_; }
  [[nodiscard]] SavedMemory& memory() { return memory_; }
  [[nodiscard]] bool is_in_scope() const { return is_in_scope_; }
  /// Replays run here.
  [[nodiscard]] const Stream& stream() const { return stream_; }
  /// For talking to a replay while it runs.
  [[nodiscard]] const Stream& side_stream() const { return side_stream_; }

  /// A clone of the kernel, with the kernel's own settings.
  [[nodiscard]] CUfunction clone(const std::string& symbol) const;
  void set_control(const probes::Control& control) const;

  /// Restores memory, runs `function` with the launch's arguments, and returns its milliseconds; or nothing if
  /// the monitor had it stopped. Throws DriverError, ReplayTimeout or EndProgram.
  std::optional<double> run(CUfunction function, std::uint64_t dynamic_shared_bytes, const RunMonitor& monitor = {});

 private:
  [[nodiscard]] bool wait_until(std::chrono::steady_clock::time_point deadline) const;

  const Driver* driver_;
  const LaunchRequest* request_;
  const KernelPlan* plan_;
  const Client* client_;
  std::chrono::duration<double> timeout_;
  bool is_in_scope_ = false;
  Stream stream_;
  Stream side_stream_;
  TimeStamp start_;
  TimeStamp end_;
  SavedMemory memory_;
  std::optional<StackLimit> stack_limit_;
};

}  // namespace wg::engine::gpu
