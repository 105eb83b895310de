// When and where the program makes a call that the engine hears of only once it has succeeded.
#pragma once

#include <chrono>

#include "cuda_backend/hook/hook.h"

namespace wg::engine::hook {

/// Call this before the runtime's own function, which may take long. The program's time starts with the engine.
[[nodiscard]] inline CallOrigin origin_of_call() {
  CallOrigin origin = CallOrigin::on_this_thread(std::chrono::nanoseconds(0));
  with_hook([&](Hook& hook) {
    if (hook.has_engine()) origin = hook.engine().origin_now();
  });
  return origin;
}

}  // namespace wg::engine::hook
