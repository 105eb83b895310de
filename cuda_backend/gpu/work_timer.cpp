#include "cuda_backend/gpu/work_timer.h"

#include <algorithm>

namespace wg::engine::gpu {

WorkTimer::WorkTimer(const Driver& driver, HostWatch& host) : driver_(&driver), host_(&host), zero_(driver) {
  // The first wait of a context takes long, so the clocks are set by the second.
  for (int turn = 0; turn < 2; ++turn) {
    zero_.record(CU_STREAM_PER_THREAD);
    driver.check(driver.stream_synchronize(CU_STREAM_PER_THREAD));
  }
  zero_ns_ = host.now_ns();
}

std::unique_ptr<WorkTimer::Stamps> WorkTimer::begin(CUstream stream) const try {
  if (timed_.size() == CallLog::kMaxTimedCalls) return nullptr;
  auto stamps = std::make_unique<Stamps>(*driver_);
  stamps->stream = stream;
  stamps->start.record(stream);
  return stamps;
} catch (const DriverError&) {
  return nullptr;
}

void WorkTimer::end(std::unique_ptr<Stamps> stamps, std::uint32_t call) {
  if (!stamps || driver_->event_record(stamps->end.get(), stamps->stream) != CUDA_SUCCESS) return;
  stamps->call = call;
  timed_.push_back(std::move(stamps));
}

void WorkTimer::report() {
  driver_->context_synchronize();
  for (const std::unique_ptr<Stamps>& stamps : std::exchange(timed_, {})) {
    float start_ms = 0;
    float ms = 0;
    // These fail on another GPU, and after a kernel's fault.
    if (driver_->event_elapsed(&start_ms, zero_.get(), stamps->start.get()) != CUDA_SUCCESS ||
        driver_->event_elapsed(&ms, stamps->start.get(), stamps->end.get()) != CUDA_SUCCESS) {
      continue;
    }
    const auto in_ns = [](double time_ms) { return static_cast<std::uint64_t>(1e6 * std::max(time_ms, 0.0)); };
    host_->note_work_time(stamps->call, zero_ns_ + in_ns(start_ms), zero_ns_ + in_ns(start_ms) + in_ns(ms));
  }
}

}  // namespace wg::engine::gpu
