#include "cuda_backend/engine/host/calls/host_clock.h"

namespace wg::engine {

PausableClock::Pause::Pause(PausableClock& clock) : clock_(&clock) {
  const std::scoped_lock lock(clock.mutex_);
  if (clock.pauses_++ == 0) clock.paused_at_ = Steady::now();
}

PausableClock::Pause::~Pause() {
  const std::scoped_lock lock(clock_->mutex_);
  if (--clock_->pauses_ == 0 && clock_->zero_) *clock_->zero_ += Steady::now() - clock_->paused_at_;
}

std::chrono::nanoseconds PausableClock::now() const {
  const std::scoped_lock lock(mutex_);
  const Steady::time_point time = pauses_ > 0 ? paused_at_ : Steady::now();
  if (!zero_) zero_ = time;
  return time - *zero_;
}

}  // namespace wg::engine
