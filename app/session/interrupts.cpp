#include "app/session/interrupts.h"

#include <pthread.h>

namespace wg::app {

Interrupts::Interrupts() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    // A blocked signal is queued even if it is ignored, as SIGHUP is under nohup.
    struct sigaction action = {};
    if (sigaction(number, nullptr, &action) == 0 && action.sa_handler != SIG_IGN) sigaddset(&signals, number);
  }
  pthread_sigmask(SIG_BLOCK, &signals, &original_);
  watcher_ = std::jthread([this, signals](const std::stop_token& done) {
    constexpr timespec kMoment = {.tv_nsec = 20'000'000};
    while (!done.stop_requested()) {
      if (sigtimedwait(&signals, nullptr, &kMoment) > 0) arrived_.request_stop();
    }
  });
}

Interrupts::~Interrupts() {
  watcher_ = {};
  pthread_sigmask(SIG_SETMASK, &original_, nullptr);
}

}  // namespace wg::app
