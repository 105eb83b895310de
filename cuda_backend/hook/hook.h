// What the hook's stand-ins for the CUDA runtime's functions share.
#pragma once

#include <cuda_runtime_api.h>
#include <dlfcn.h>

#include <exception>
#include <future>
#include <mutex>
#include <optional>
#include <thread>

#include "cuda_backend/engine/host_threads.h"
#include "cuda_backend/gpu/graphs/graph_launches.h"
#include "cuda_backend/hook/kernel_registry.h"
#include "cuda_backend/stand_ins/host_code.h"

namespace wg::engine::hook {

class Hook {
 public:
  Hook(RunLink& link, gpu::Libraries libraries);

  [[nodiscard]] KernelRegistry& registry() { return registry_; }
  [[nodiscard]] HostWatch& host() { return link_->host(); }

  /// Made on first use, so that the driver is not loaded before the program has it loaded.
  [[nodiscard]] gpu::Engine& engine();
  [[nodiscard]] bool has_engine() const { return engine_.has_value(); }
  [[nodiscard]] gpu::GraphLaunches& graphs();
  /// Call this before work is put in the stream. Null but in a run for times.
  [[nodiscard]] std::unique_ptr<gpu::WorkTimer::Stamps> start_timing(cudaStream_t stream);
  /// Call this before the context is destroyed.
  void forget_context();

  /// False if the program has libraries that may use CUDA without passing the hook.
  [[nodiscard]] bool sees_all_calls() const { return libraries_ == gpu::Libraries::None; }

  /// Recursive, since the runtime's functions may call each other.
  [[nodiscard]] std::recursive_mutex& mutex() { return mutex_; }

  /// Tells Warpglass why, and ends the program.
  [[noreturn]] void fail(const std::exception& error);

 private:
  std::recursive_mutex mutex_;
  RunLink* link_;
  KernelRegistry registry_;
  gpu::Libraries libraries_;
  std::optional<gpu::Engine> engine_;
  std::optional<gpu::GraphLaunches> graphs_;
  bool reports_times_at_exit_ = false;
};

/// The process's hook, or null if Warpglass did not start the process. Functions with the runtime's signatures have
/// no other way to find it.
[[nodiscard]] Hook* process_hook();

/// Calls `action` with the hook locked, and returns whether there is a hook. No exception reaches the program.
template <class Action>
bool with_hook(Action action) noexcept {
  Hook* hook = process_hook();
  if (hook == nullptr) return false;
  try {
    const std::scoped_lock lock(hook->mutex());
    action(*hook);
    return true;
  } catch (const EndProgram&) {
    end_program();
  } catch (const std::exception& error) {
    hook->fail(error);
  }
}

/// Makes a call of the program's while none of its other threads is stopped at a launch.
template <class Call>
auto between_launches(Call call) {
  decltype(call()) result{};
  const bool has_hook = with_hook([&](Hook&) {
    const EngineThreads threads;  // Those that the driver starts, as for a graph's host functions.
    result = call();
  });
  return has_hook ? result : call();
}

/// While one exists, a thread of the program's is in a call that may wait for the GPU. No replay begins meanwhile, and
/// a launch that polls has until the timeout to end.
class BlockingCall {
 public:
  /// The hook must be locked.
  explicit BlockingCall(gpu::Engine& engine);
  BlockingCall(const BlockingCall&) = delete;
  BlockingCall& operator=(const BlockingCall&) = delete;
  ~BlockingCall() {
    --pending_->blocking_calls;
    if (ended_) ended_->set_value();
  }

 private:
  gpu::PendingWork* pending_;
  std::optional<std::promise<void>> ended_;
  std::jthread alarm_;
};

/// As between_launches(), but leaves the hook to other threads meanwhile: the GPU may be waiting for one of them.
template <class Call>
cudaError_t blocking(Call call) {
  std::optional<BlockingCall> scope;
  with_hook([&](Hook& hook) {
    if (hook.has_engine()) scope.emplace(hook.engine());
  });
  return scope ? call() : between_launches(call);
}

/// Makes a call between launches, and if it succeeds, calls `note` with the hook.
template <class Real, class Note>
cudaError_t noting(Real real, Note note) {
  return between_launches([&] {
    const cudaError_t result = real();
    if (result == cudaSuccess) with_hook(note);
    return result;
  });
}

/// The whole of one of the program's calls. `function` is a literal.
template <class Call>
cudaError_t api_call(const char* function, Call call) {
  ApiCall scope(watch_of_process(), function);
  return scope.finish(call(), cudaGetErrorString);
}

/// What a null stream stands for, in each of a function's two forms.
inline cudaStream_t or_legacy(cudaStream_t stream) { return stream != nullptr ? stream : CU_STREAM_LEGACY; }
inline cudaStream_t or_per_thread(cudaStream_t stream) { return stream != nullptr ? stream : CU_STREAM_PER_THREAD; }

inline std::uint64_t address_of(const void* pointer) { return reinterpret_cast<std::uint64_t>(pointer); }

}  // namespace wg::engine::hook

/// The runtime's own function of this name.
#define WG_REAL(name)                                                                         \
  ([] {                                                                                       \
    static const auto wg_real = reinterpret_cast<decltype(&(name))>(dlsym(RTLD_NEXT, #name)); \
    return wg_real;                                                                           \
  }())

// NOLINTBEGIN(bugprone-macro-parentheses)
/// Defines a stand-in. `note` is what to do with `hook` once the call has succeeded.
#define WG_NOTED(name, parameters, arguments, note)                                 \
  cudaError_t name parameters {                                                     \
    return wg::engine::hook::api_call(#name, [&] {                                  \
      return wg::engine::hook::noting([&] { return WG_REAL(name) arguments; },      \
                                      [&](wg::engine::hook::Hook& hook) { note; }); \
    });                                                                             \
  }

/// The same for a call that may wait for the GPU.
#define WG_BLOCKING(name, parameters, arguments, note)                                                     \
  cudaError_t name parameters {                                                                            \
    return wg::engine::hook::api_call(#name, [&] {                                                         \
      const cudaError_t result = wg::engine::hook::blocking([&] { return WG_REAL(name) arguments; });      \
      if (result == cudaSuccess) wg::engine::hook::with_hook([&](wg::engine::hook::Hook& hook) { note; }); \
      return result;                                                                                       \
    });                                                                                                    \
  }

#define WG_LIST(...) __VA_ARGS__
// NOLINTEND(bugprone-macro-parentheses)
