// Runs a stopped launch again and again, each time from the memory that the program left for it.
#pragma once

#include <chrono>
#include <functional>
#include <optional>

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

/// The __constant__ variables that the kernel uses, as far as the driver knows them.
[[nodiscard]] std::vector<Allocation> constant_variables(const Driver& driver, CUfunction kernel,
                                                         const KernelPlan& plan);

/// Queues a short wait, so that what is queued next runs back to back.
void hold(const Driver& driver, CUfunction kernel, CUstream stream);

class KernelRunner {
 public:
  /// While this exists, the replays are those of a trial.
  class TrialScope {
   public:
    TrialScope(KernelRunner& runner, const LaunchRequest& request, double timeout_seconds);
    TrialScope(const TrialScope&) = delete;
    TrialScope& operator=(const TrialScope&) = delete;
    ~TrialScope();

   private:
    KernelRunner* runner_;
    const LaunchRequest* own_request_;
    std::chrono::duration<double> own_timeout_;
  };

  /// All the arguments must outlive this.
  KernelRunner(const Driver& driver, const LaunchRequest& request, const KernelPlan& plan, const Client& client,
               double timeout_seconds);
  KernelRunner(const KernelRunner&) = delete;
  KernelRunner& operator=(const KernelRunner&) = delete;
  ~KernelRunner();

  [[nodiscard]] const Driver& driver() const { return *driver_; }
  [[nodiscard]] const LaunchRequest& request() const { return *request_; }
  [[nodiscard]] const KernelPlan& plan() const { return *plan_; }
  [[nodiscard]] SavedMemory& memory() { return memory_; }
  [[nodiscard]] bool is_in_trial_scope() const { return is_trial_; }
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
  bool is_trial_ = false;
  Stream stream_;
  Stream side_stream_;
  TimeStamp start_;
  TimeStamp end_;
  SavedMemory memory_;
  std::size_t program_stack_bytes_ = 0;  ///< The limit to put back, if it was raised.
};

}  // namespace wg::engine::gpu
