#include "cuda_backend/hook/hook.h"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>

namespace wg::hook {
namespace {

Configure first_command(ViewerLink& link) {
  Command command = link.next_command();
  if (!std::holds_alternative<Configure>(command)) end_program();
  return std::get<Configure>(std::move(command));
}

Hook* start() noexcept try {
  const char* socket_path = std::getenv(kChannelVariable);
  const char* plan_file = std::getenv(kPlanVariable);
  if (socket_path == nullptr || plan_file == nullptr) return nullptr;
  // The streams are pipes, but should act as on a terminal: lines show at once, and prompts before a read.
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  std::setvbuf(stdin, nullptr, _IOLBF, 0);
  // Never deleted: the program's static destructors may still call CUDA.
  auto* hook = new Hook(socket_path, plan_file);
  unsetenv(kChannelVariable);
  unsetenv(kPlanVariable);
  return hook;
} catch (const std::exception& error) {
  std::fprintf(stderr, "warpglass: the hook cannot start: %s\n", error.what());
  end_program();
}

[[gnu::constructor]] void connect_on_load() { static_cast<void>(process_hook()); }

}  // namespace

Hook::Hook(const char* socket_path, const char* plan_file)
    : link_(socket_path), settings_(first_command(link_)), registry_(plan_file) {}

gpu::Engine& Hook::engine() {
  if (!engine_) engine_.emplace(link_, settings_, registry_.plan());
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
  link_.send(RunEnd{.outcome = Outcome::Crashed,
                    .message = std::string("The GPU engine had to end the program: ") + error.what() + "."});
  end_program();
}

}  // namespace wg::hook
