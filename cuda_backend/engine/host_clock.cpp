#include "cuda_backend/engine/host_clock.h"

#include <algorithm>
#include <atomic>

namespace wg::engine {

PausableClock::Pause::Pause(PausableClock& clock) : clock_(&clock) {
  if (clock.pauses_++ == 0) clock.paused_at_ = Steady::now();
}

PausableClock::Pause::~Pause() {
  if (--clock_->pauses_ == 0) clock_->zero_ += Steady::now() - clock_->paused_at_;
}

std::chrono::nanoseconds PausableClock::now() const { return (pauses_ > 0 ? paused_at_ : Steady::now()) - zero_; }

CallOrigin CallOrigin::on_this_thread(std::chrono::nanoseconds time) {
  static std::atomic<std::uint64_t> threads = 0;
  thread_local const std::uint64_t thread = ++threads;
  return {.host_ns = std::max<std::uint64_t>(time.count(), 1), .thread = thread};
}

}  // namespace wg::engine
