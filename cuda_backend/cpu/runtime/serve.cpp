#include "cuda_backend/cpu/runtime/serve.h"

#include <dlfcn.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <utility>

#include "cuda_backend/cpu/engine.h"
#include "cuda_backend/engine/run_link.h"

namespace wg::cpu {
namespace {

thread_local cudaError_t last_error = cudaSuccess;
thread_local bool in_callback = false;

struct Service {
  Service(RunLink& run_link, GpuProfile profile) : link(&run_link), runtime(run_link, std::move(profile)) {}

  RunLink* link;
  Runtime runtime;
  std::mutex mutex;
  pid_t owner = getpid();
};

Service* start() noexcept try {
  const char* profile = std::getenv(kProfileVariable);
  RunLink* link = profile != nullptr ? RunLink::connect() : nullptr;
  if (link == nullptr) return nullptr;
  // Never deleted: the program's static destructors may still call CUDA.
  auto* service = new Service(*link, parse_profile(profile, kProfileVariable));
  unsetenv(kProfileVariable);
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
  const std::unique_lock lock(service->mutex, std::try_to_lock);
  if (lock) service->runtime.flush_output();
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

cudaError_t serve_locked(Service& service, Needs needs, void (*invoke)(const void*, Runtime&), const void* body) {
  const std::scoped_lock lock(service.mutex);
  try {
    service.runtime.enter(needs);
    require(!in_callback || needs < Needs::Context, cudaErrorNotPermitted);
    invoke(body, service.runtime);
    return cudaSuccess;
  } catch (const CallFailure& failure) {
    return failure.code;
  } catch (const EndProgram&) {
    end_program();
  } catch (const Unsupported& refusal) {
    service.link->end_run(Outcome::CouldNotRun, refusal.what());
  } catch (const std::exception& error) {
    service.link->end_run(Outcome::Crashed,
                          std::string("The CPU engine had to end the program: ") + error.what() + ".");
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

cudaError_t serve(Needs needs, void (*invoke)(const void*, Runtime&), const void* body) noexcept {
  Service* service = process_service();
  const cudaError_t result = service != nullptr ? serve_locked(*service, needs, invoke, body) : serve_stranger(needs);
  if (result != cudaSuccess) last_error = result;
  return result;
}

InCallback::InCallback() : last_error_(std::exchange(last_error, cudaSuccess)) { in_callback = true; }

InCallback::~InCallback() {
  in_callback = false;
  last_error = last_error_;
}

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

cudaError_t cudaGetLastError() { return std::exchange(last_error, cudaSuccess); }
cudaError_t cudaPeekAtLastError() { return last_error; }
const char* cudaGetErrorName(cudaError_t error) { return ask_toolkit("cudaGetErrorName", error); }
const char* cudaGetErrorString(cudaError_t error) { return ask_toolkit("cudaGetErrorString", error); }

}  // extern "C"
// NOLINTEND(readability-identifier-naming)

}  // namespace wg::cpu
