#include "cuda_backend/cpu/runtime/serve.h"

#include <dlfcn.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <thread>
#include <utility>

#include "cuda_backend/cpu/engine.h"
#include "cuda_backend/engine/host_threads.h"
#include "cuda_backend/engine/link/run_link.h"
#include "cuda_backend/stand_ins/host_code.h"

namespace wg::engine::cpu {
namespace {

using Clock = std::chrono::steady_clock;

/// Whoever waits for the backlog, or works on it, leaves the runtime to others for this long each time.
constexpr std::chrono::microseconds kBreak{100};
/// A kernel that has paused gives the runtime back far sooner.
constexpr std::chrono::milliseconds kLockAtExit{200};
/// A host function that takes longer may be waiting for the thread that has queued it.
constexpr std::chrono::milliseconds kTimeForCallback{250};

thread_local cudaError_t last_error = cudaSuccess;
thread_local bool in_callback = false;

struct Service {
  Service(RunLink& run_link, GpuProfile profile) : link(&run_link), runtime(run_link, std::move(profile)) {}

  RunLink* link;
  Runtime runtime;
  std::timed_mutex mutex;
  /// Whether a thread is working on the backlog.
  bool has_worker = false;
  bool is_exiting = false;
  pid_t owner = getpid();
};

Service* start() noexcept try {
  const char* profile = std::getenv(kProfileVariable);
  const EngineThreads threads;
  RunLink* link = profile != nullptr ? RunLink::connect() : nullptr;
  if (link == nullptr) return nullptr;
  // Never deleted: the program's static destructors may still call CUDA.
  auto* service = new Service(*link, parse_profile(profile, kProfileVariable));
  unsetenv(kProfileVariable);
  watch_host_code(link->host());
  return service;
} catch (const std::exception& error) {
  std::fprintf(stderr, "warpglass: the CPU engine cannot start: %s\n", error.what());
  end_program();
}

/// Null unless Warpglass started this very process. Functions with the runtime's signatures have no other way to it.
Service* process_service() {
  static Service* const service = start();
  return service != nullptr && service->owner == getpid() ? service : nullptr;
}

[[gnu::constructor]] void connect_on_load() { static_cast<void>(process_service()); }

[[gnu::destructor]] void flush_at_exit() {
  Service* service = process_service();
  if (service == nullptr) return;
  // Another thread may be in a kernel that never ends.
  const std::unique_lock lock(service->mutex, kLockAtExit);
  if (!lock) return;
  service->runtime.flush_output_at_exit();
  // The backlog must not go on while the process is taken apart.
  service->is_exiting = true;
}

cudaError_t serve_stranger(Needs needs) {
  static std::atomic_flag told;
  if (needs != Needs::Nothing && !told.test_and_set()) {
    std::fputs(
        "warpglass: The CPU engine serves only the process that Warpglass started, not its children. The GPU engine "
        "lets those run.\n",
        stderr);
  }
  return cudaErrorInitializationError;
}

/// Calls `action` with the runtime locked.
template <class Action>
cudaError_t locked(Service& service, const Action& action) {
  const std::scoped_lock lock(service.mutex);
  try {
    action();
    return cudaSuccess;
  } catch (const CallFailure& failure) {
    return failure.code;
  } catch (const EndProgram&) {
    end_program();
  } catch (const Unsupported& refusal) {
    service.runtime.flush_output();
    service.link->end_run(Outcome::CouldNotRun, refusal.what());
  } catch (const std::exception& error) {
    service.link->end_run(Outcome::Crashed,
                          std::string("The CPU engine had to end the program: ") + error.what() + ".");
  }
}

void work_on_backlog(Service& service) {
  for (bool goes_on = true; goes_on;) {
    std::this_thread::sleep_for(kBreak);
    locked(service, [&] {
      if (!service.is_exiting) service.runtime.backlog().advance();
      goes_on = service.has_worker = !service.is_exiting && !service.runtime.backlog().is_empty();
    });
  }
}

cudaError_t serve_own(Service& service, Needs needs, void (*invoke)(const void*, Runtime&), const void* body) {
  Runtime& runtime = service.runtime;
  for (std::optional<Clock::time_point> waiting_since;; std::this_thread::sleep_for(kBreak)) {
    bool must_wait = false;
    std::shared_future<void> callback;
    const cudaError_t result = locked(service, [&] {
      try {
        runtime.enter(in_callback ? std::min(needs, Needs::Wait) : needs);
        require(!in_callback || needs < Needs::Context, cudaErrorNotPermitted);
        invoke(body, runtime);
      } catch (const MustWait&) {
        must_wait = !service.is_exiting;
        if (!waiting_since) waiting_since = Clock::now();
        runtime.note_waited(Clock::now() - *waiting_since);
      }
      callback = runtime.take_callback();
      if (runtime.backlog().is_empty() || std::exchange(service.has_worker, true)) return;
      const EngineThreads threads;
      std::thread(work_on_backlog, std::ref(service)).detach();
    });
    if (callback.valid() && callback.wait_for(kTimeForCallback) == std::future_status::ready)
      locked(service, [&] { runtime.backlog().advance(); });
    if (!must_wait) return result;
  }
}

/// The words are NVIDIA's, so they come from the toolkit's own runtime, which needs no GPU for this.
const char* ask_toolkit(const char* function, cudaError_t error) {
  static void* const toolkit = dlopen("libcudart.so", RTLD_LAZY | RTLD_LOCAL);
  void* found = toolkit != nullptr ? dlsym(toolkit, function) : nullptr;
  return found != nullptr ? reinterpret_cast<decltype(&cudaGetErrorName)>(found)(error)
                          : "(no words for this error: libcudart.so cannot be loaded)";
}

}  // namespace

cudaError_t serve(Needs needs, void (*invoke)(const void*, Runtime&), const void* body,
                  FunctionName function) noexcept {
  Service* service = process_service();
  ApiCall call(service != nullptr && needs != Needs::Nothing ? &service->link->host() : nullptr, function.text);
  const cudaError_t result = service != nullptr ? serve_own(*service, needs, invoke, body) : serve_stranger(needs);
  if (result != cudaSuccess && result != cudaErrorNotReady) last_error = result;
  return call.finish(result, cudaGetErrorString);
}

int serve_library(const Library& library, Needs needs, const std::function<void(Runtime&)>& body,
                  FunctionName function) noexcept {
  Service* service = process_service();
  if (service == nullptr) return library.status_for(serve_stranger(needs));
  ApiCall call(&service->link->host(), function.text);
  std::optional<int> own;
  const auto noting_status = [&](Runtime& runtime) {
    try {
      body(runtime);
    } catch (const LibraryFailure& failure) {
      own = failure.status;
      throw;
    }
  };
  const cudaError_t earlier = last_error;
  const cudaError_t result = serve(needs, noting_status, function);
  last_error = earlier;
  if (result == cudaSuccess) return 0;
  const int status = own.value_or(library.status_for(result));
  service->link->host().call_failed(ApiCall::subject(), result, library.words_for(status));
  return status;
}

InCallback::InCallback() { in_callback = true; }

InCallback::~InCallback() { in_callback = false; }

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

cudaError_t cudaGetLastError() { return std::exchange(last_error, cudaSuccess); }
cudaError_t cudaPeekAtLastError() { return last_error; }
const char* cudaGetErrorName(cudaError_t error) { return ask_toolkit("cudaGetErrorName", error); }
const char* cudaGetErrorString(cudaError_t error) { return ask_toolkit("cudaGetErrorString", error); }

}  // extern "C"
// NOLINTEND(readability-identifier-naming)

}  // namespace wg::engine::cpu
