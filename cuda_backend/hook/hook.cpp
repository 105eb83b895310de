#include "cuda_backend/hook/hook.h"

#include <cuda_runtime_api.h>
#include <link.h>
#include <unistd.h>

#include <cstdio>
#include <regex>

namespace wg::hook {
namespace {

/// Whether the program was linked with anything that may write to device memory without calling the hook, as cuBLAS
/// and the driver do.
bool has_other_libraries() {
  const auto is_other = [](dl_phdr_info* library, std::size_t /*size*/, void* /*data*/) {
    const std::regex harmless(
        R"(|(.*/)?(ld-linux[^/]*|linux-vdso|lib(c|m|mvec|dl|rt|pthread|stdc\+\+|gcc_s|gomp|cudart|warpglass_hook))\.so[.\d]*)");
    return std::regex_match(library->dlpi_name, harmless) ? 0 : 1;
  };
  return dl_iterate_phdr(is_other, nullptr) != 0;
}

Hook* start() noexcept try {
  RunLink* link = RunLink::connect();
  // Never deleted: the program's static destructors may still call CUDA.
  return link != nullptr ? new Hook(*link, !has_other_libraries()) : nullptr;
} catch (const std::exception& error) {
  std::fprintf(stderr, "warpglass: the hook cannot start: %s\n", error.what());
  end_program();
}

[[gnu::constructor]] void connect_on_load() { static_cast<void>(process_hook()); }

}  // namespace

gpu::Engine& Hook::engine() {
  if (!engine_) engine_.emplace(link_->viewer(), link_->settings(), link_->plan(), sees_all_calls_);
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

}  // namespace wg::hook
