#include "cuda_backend/gpu/pending_work.h"

#include <algorithm>
#include <thread>

#include "cuda_backend/engine/host_threads.h"

namespace wg::engine::gpu {
namespace {

using namespace std::chrono_literals;

constexpr std::chrono::milliseconds kForUnknown = 5s;
constexpr std::chrono::milliseconds kForMay = 1s;
constexpr std::chrono::milliseconds kForWaiter = 250ms;
/// A program that has done it once may do it thousands of times.
constexpr std::chrono::milliseconds kForLaterWaiter = 5ms;

}  // namespace

bool PendingWork::has_passed(const TimeStamp& stamp) const {
  return driver_->event_query(stamp.get()) != CUDA_ERROR_NOT_READY;
}

void PendingWork::add(CUstream stream, Suspicion suspicion, const std::function<void()>& queue,
                      std::optional<WaitingLaunch> waiter) {
  // The driver may start its thread for host functions, which has nothing to do once the work is drained.
  const EngineThreads threads;
  CUstreamCaptureStatus capture = CU_STREAM_CAPTURE_STATUS_NONE;
  if (driver_->stream_is_capturing(stream, &capture) != CUDA_SUCCESS || capture != CU_STREAM_CAPTURE_STATUS_NONE)
    return queue();
  std::list<Work> added;
  try {
    const RelaxedCapture relaxed(*driver_);
    while (!work_.empty() && has_passed(work_.front().after)) work_.pop_front();
    added.emplace_back(*driver_, suspicion).before.record(stream);
  } catch (const DriverError&) {
    return queue();  // The program hears of it from its own call.
  }
  queue();
  added.front().waiter = waiter;
  if (driver_->event_record(added.front().after.get(), stream) == CUDA_SUCCESS) work_.splice(work_.end(), added);
}

void PendingWork::clear() { work_.clear(); }

bool PendingWork::is_overdue(Work& work) const {
  if (!work.begun && has_passed(work.before)) work.begun = Clock::now();
  if (!work.begun) return false;
  const Clock::duration running = Clock::now() - *work.begun;
  if (work.suspicion == Suspicion::Waits) return running > (has_overlapped_ ? kForLaterWaiter : kForWaiter);
  return work.suspicion == Suspicion::May ? running > kForMay : running > kForUnknown + known_;
}

void PendingWork::add_unseen_work() try {
  CUcontext context = nullptr;
  driver_->check(driver_->context_current(&context));
  driver_->check(driver_->context_record(context, work_.emplace_back(*driver_, Suspicion::Unknown).after.get()));
} catch (const DriverError&) {
  has_unseen_work_ = driver_->context_synchronize() == CUDA_SUCCESS;
}

bool PendingWork::drain() {
  // Yielding, not sleeping: the program's event timers run until its work is seen to have ended.
  for (bool has_marked = !has_unseen_work_;; std::this_thread::yield()) {
    work_.remove_if([&](const Work& work) { return has_passed(work.after); });
    if (const auto late = std::ranges::find_if(work_, [&](Work& work) { return is_overdue(work); });
        late != work_.end()) {
      has_overlapped_ = has_overlapped_ || late->suspicion == Suspicion::Waits;
      return false;
    }
    if (!std::exchange(has_marked, true)) add_unseen_work();
    if (work_.empty() && blocking_calls == 0) return true;
  }
}

std::optional<WaitingLaunch> PendingWork::waiter() {
  const RelaxedCapture relaxed(*driver_);
  const auto found =
      std::ranges::find_if(work_, [&](const Work& work) { return work.waiter && !has_passed(work.after); });
  return found != work_.end() ? found->waiter : std::nullopt;
}

}  // namespace wg::engine::gpu
