#include "cuda_backend/hook/hook.h"

#include <cuda_runtime_api.h>
#include <link.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include "core/text/regex.h"
#include "cuda_backend/hook/driver_imports.h"

namespace wg::engine::hook {
namespace {

gpu::Libraries kind_of(const char* library) {
  static const Regex kHarmless(
      R"(|(.*/)?(ld-linux[^/]*|linux-vdso|lib(c|m|mvec|dl|rt|pthread|stdc\+\+|gcc_s|gomp|asan|ubsan|cudart|warpglass_hook))\.so[.\d]*)");
  static const Regex kOfTheGpu(R"((.*/)?lib(cuda\.|cu(blas|fft|rand|sparse|solver|dnn|tensor)|npp|nccl|nvjpeg)[^/]*)");
  if (kHarmless.matches(library)) return gpu::Libraries::None;
  return kOfTheGpu.matches(library) ? gpu::Libraries::OfTheGpu : gpu::Libraries::Others;
}

gpu::Libraries linked_libraries() {
  std::vector<const char*> files;
  const auto note = [](dl_phdr_info* library, std::size_t /*size*/, void* data) {
    if (kind_of(library->dlpi_name) != gpu::Libraries::None)
      static_cast<std::vector<const char*>*>(data)->push_back(library->dlpi_name);
    return 0;
  };
  dl_iterate_phdr(note, &files);
  const bool has_only_driver = files.size() == 1 && Regex(R"((.*/)?libcuda\.[^/]*)").matches(files.front());
  if (files.empty() || (has_only_driver && only_consults_driver())) return gpu::Libraries::None;
  return kind_of(std::ranges::max(files, {}, kind_of));
}

Hook* start() noexcept try {
  const EngineThreads threads;
  RunLink* link = RunLink::connect();
  // Never deleted: the program's static destructors may still call CUDA.
  return link != nullptr ? new Hook(*link, linked_libraries()) : nullptr;
} catch (const std::exception& error) {
  std::fprintf(stderr, "warpglass: the hook cannot start: %s\n", error.what());
  end_program();
}

[[gnu::constructor]] void connect_on_load() { static_cast<void>(process_hook()); }

}  // namespace

Hook::Hook(RunLink& link, gpu::Libraries libraries) : link_(&link), registry_(link), libraries_(libraries) {
  watch_host_code(host());
  host().leave_managed_memory_alone();
  if (libraries == gpu::Libraries::OfTheGpu) host().give_up_on_order();
}

std::unique_ptr<gpu::WorkTimer::Stamps> Hook::start_timing(cudaStream_t stream) {
  // This also makes the context current.
  cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
  if (!link_->settings().only_times || cudaStreamIsCapturing(stream, &capture) != cudaSuccess) return nullptr;
  // The runtime has been set up by now, so this comes before it is taken apart.
  if (!std::exchange(reports_times_at_exit_, true))
    std::atexit([] { with_hook([](Hook& hook) { hook.engine().report_times(); }); });
  return engine().start_timing(stream);
}

gpu::Engine& Hook::engine() {
  if (!engine_) engine_.emplace(link_->client(), host(), link_->settings(), libraries_, link_->twin_source());
  return *engine_;
}

gpu::GraphLaunches& Hook::graphs() {
  if (!graphs_) graphs_.emplace(engine());
  return *graphs_;
}

void Hook::forget_context() {
  graphs_.reset();
  int device = 0;
  cudaGetDevice(&device);
  engine().forget_context(device);
}

BlockingCall::BlockingCall(gpu::Engine& engine) : pending_(&engine.pending()) {
  if (const std::optional<std::chrono::duration<double>> limit = engine.time_to_wait()) {
    const EngineThreads threads;
    alarm_ = std::jthread([limit, end = ended_.emplace().get_future()] {
      if (end.wait_for(*limit) == std::future_status::timeout) with_hook([](Hook& hook) { hook.engine().time_out(); });
    });
  }
  ++pending_->blocking_calls;
}

Hook* process_hook() {
  static Hook* const hook = start();
  // A forked child has neither the link's thread nor a connection of its own.
  static const pid_t owner = getpid();
  return getpid() == owner ? hook : nullptr;
}

void Hook::fail(const std::exception& error) {
  const std::scoped_lock lock(mutex_);
  link_->end_run(Outcome::Crashed, std::string("The GPU engine had to end the program: ") + error.what() + ".");
}

}  // namespace wg::engine::hook
