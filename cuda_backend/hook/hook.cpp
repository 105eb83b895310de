#include "cuda_backend/hook/hook.h"

#include <unistd.h>

#include <cstdio>

namespace wg::hook {
namespace {

Hook* start() noexcept try {
  RunLink* link = RunLink::connect();
  // Never deleted: the program's static destructors may still call CUDA.
  return link != nullptr ? new Hook(*link) : nullptr;
} catch (const std::exception& error) {
  std::fprintf(stderr, "warpglass: the hook cannot start: %s\n", error.what());
  end_program();
}

[[gnu::constructor]] void connect_on_load() { static_cast<void>(process_hook()); }

}  // namespace

gpu::Engine& Hook::engine() {
  if (!engine_) engine_.emplace(link_->viewer(), link_->settings(), link_->plan());
  return *engine_;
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
