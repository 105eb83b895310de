// The state behind the CUDA runtime's functions, and the one way in to it.
#pragma once

#include <chrono>
#include <future>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "cuda_backend/cpu/memory/device_memory.h"
#include "cuda_backend/cpu/runtime/context.h"
#include "cuda_backend/cpu/runtime/registry.h"
#include "cuda_backend/engine/device_limits.h"
#include "cuda_backend/engine/host/host_watch.h"
#include "cuda_backend/profile/profile.h"

namespace wg::engine {
class RunLink;
struct FatBinaryWrapper;
}  // namespace wg::engine

namespace wg::engine::cpu {

class ChildLaunches;
class Engine;
struct LaunchRequest;

/// How much of the device a call needs. Each includes those above it.
enum class Needs {
  /// It only registers code, which does not yet count as using the GPU.
  Nothing,
  Device,
  /// It fails once a kernel's fault has come to light.
  Context,
  /// It brings such a fault to light.
  Poll,
  /// It waits for kernels, so what they have printed appears.
  Wait,
  /// It waits for all streams.
  Idle,
};

/// The call cannot go on until the backlog has, and must be made again. It has changed nothing so far.
struct MustWait : std::exception {};

/// Not thread-safe. Methods throw CallFailure, MustWait, and what Engine's do.
class Runtime {
 public:
  Runtime(RunLink& link, GpuProfile profile);
  ~Runtime();

  [[nodiscard]] const GpuProfile& profile() const { return profile_; }
  [[nodiscard]] DeviceAttributes device() const;
  [[nodiscard]] Context& context() { return context_; }
  [[nodiscard]] Registry& registry() { return registry_; }
  [[nodiscard]] Backlog& backlog() { return backlog_; }
  [[nodiscard]] HostWatch& host();
  [[nodiscard]] DeviceMemory& memory();
  [[nodiscard]] Textures& textures();
  [[nodiscard]] bool has_heap() const;

  /// Does what comes before the call's own work.
  void enter(Needs needs);
  /// After a kernel's fault a GPU drops the work that follows, even before the program learns why.
  [[nodiscard]] bool drops_work() const { return fault_ != cudaSuccess; }
  [[nodiscard]] cudaError_t fault() const { return fault_; }
  void note_fault(cudaError_t fault) { fault_ = fault; }

  RegisteredModule& add_module(const FatBinaryWrapper& wrapper);
  /// The bytes of a variable, whose kind is not told.
  [[nodiscard]] Region variable(const RegisteredVariable& variable);
  [[nodiscard]] Region variable(const void* symbol);

  /// Fails the call for a handle that is not live.
  [[nodiscard]] StreamKey key_of(cudaStream_t stream);
  /// The program was built with a default stream for each thread.
  void note_per_thread_streams() { has_per_thread_streams_ = true; }
  /// Does `work` when its turn in the stream comes, which is mostly at once.
  Backlog::Ticket in_stream(StreamKey stream, std::function<void()> work);
  /// A call has been waiting so long for the backlog.
  void note_waited(std::chrono::duration<double> time);

  /// Whether a GPU would take the launch. Fails the call for a bad cluster.
  [[nodiscard]] bool fits(const KernelWork& work);
  /// As perform().
  void launch(const KernelWork& work, StreamKey stream, bool is_node);
  /// A host function has begun. Whoever takes this gives it a moment to end, with the runtime unlocked.
  void note_callback(std::shared_future<void> begun) { callback_ = std::move(begun); }
  [[nodiscard]] std::shared_future<void> take_callback() { return std::move(callback_); }
  void flush_output();
  /// The same, with a warning if there is any, since a GPU would lose it.
  void flush_output_at_exit();
  void reset();
  /// Passes the context's limits on to the engine.
  void apply_limits();
  [[nodiscard]] std::chrono::nanoseconds now() const;

  /// As HostWatch::warn(), unless it has been said before.
  void warn_once(const std::string& message);

 private:
  struct QueuedLaunch;

  [[nodiscard]] LaunchRequest request_for(const KernelWork& work);
  /// Returns whether it has ended.
  [[nodiscard]] bool go_on(QueuedLaunch& launch);

  RunLink* link_;
  GpuProfile profile_;
  Registry registry_;
  Context context_;
  std::unique_ptr<Engine> engine_;
  std::unique_ptr<ChildLaunches> children_;
  Backlog backlog_;
  std::shared_future<void> callback_;
  bool has_per_thread_streams_ = false;
  cudaError_t fault_ = cudaSuccess;
  bool fault_is_known_ = false;
  std::set<std::string> warnings_;
};

/// Both throw Unsupported. `user` is the kernel or function that needs the feature.
[[noreturn]] void refuse(const std::string& user, const std::string& feature);
[[noreturn]] void refuse_precompiled(const std::string& what);

}  // namespace wg::engine::cpu
