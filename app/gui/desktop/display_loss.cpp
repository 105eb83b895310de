#include "app/gui/desktop/display_loss.h"

#include <poll.h>

#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <mutex>

#include "app/gui/gui.h"
// Last, since it defines common words as macros.
#include <X11/Xlib.h>

namespace wg::app {
namespace {

constexpr std::chrono::seconds kLookInterval{2};

[[noreturn]] void end_process() {
  std::fprintf(stderr, "warpglass: %s.\n", kDisplayLost);
  std::_Exit(2);
}

}  // namespace

void end_on_loss_of_x_server() {
  XSetIOErrorHandler([](Display* /*display*/) -> int { end_process(); });
}

std::jthread end_on_hang_up(int socket) {
  return std::jthread([socket](const std::stop_token& stop) {
    std::mutex mutex;
    std::condition_variable_any stopped;
    std::unique_lock lock(mutex);
    while (!stop.stop_requested()) {
      pollfd watched{.fd = socket, .events = POLLRDHUP};
      const bool has_hung_up = poll(&watched, 1, 0) > 0;
      stopped.wait_for(lock, stop, kLookInterval, [] { return false; });
      if (has_hung_up && !stop.stop_requested()) end_process();
    }
  });
}

}  // namespace wg::app
