#include "cuda_backend/gpu/program_clock.h"

namespace wg::engine::gpu {

ProgramClock::ProgramClock(const Driver& driver)
    : driver_(&driver), resumed_(driver), queued_(driver), drained_(driver) {}

std::optional<double> ProgramClock::between(CUevent earlier, CUevent later) const {
  float ms = 0;
  // This fails for an event that was made without timing, or on another GPU.
  return driver_->event_elapsed(&ms, earlier, later) == CUDA_SUCCESS ? std::optional<double>(ms) : std::nullopt;
}

void ProgramClock::pause() {
  // A stamp that is queued behind the program's work marks its end exactly, but misses non-blocking streams. One that
  // follows a wait for the whole GPU misses nothing, but is late by the host's reaction.
  constexpr double kReactionMs = 0.05;
  queued_.record(CU_STREAM_LEGACY);
  driver_->check(driver_->context_synchronize());
  drained_.record(CU_STREAM_LEGACY);
  driver_->check(driver_->context_synchronize());
  const TimeStamp& paused = drained_.ms_since(queued_) < kReactionMs ? queued_ : drained_;

  if (is_running_) resumed_ms_ += paused.ms_since(resumed_);
  for (auto& [event, mark] : marks_) {
    if (mark.stretch != stretch_) continue;
    if (const std::optional<double> before = between(event, paused.get()))
      mark.ms = resumed_ms_ - std::max(*before, 0.0);
  }
  ++stretch_;
  is_running_ = false;
}

void ProgramClock::resume(CUstream stream) {
  resumed_.record(stream);
  is_running_ = true;
}

std::optional<double> ProgramClock::time_of(CUevent event, const Mark& mark) const {
  if (mark.stretch != stretch_ || !is_running_) return mark.ms;
  // An event in another stream may complete before the clock has restarted.
  return resumed_ms_ + std::max(between(resumed_.get(), event).value_or(0), 0.0);
}

std::optional<float> ProgramClock::elapsed_ms(CUevent start, CUevent end) const {
  const auto first = marks_.find(start);
  const auto second = marks_.find(end);
  if (first == marks_.end() || second == marks_.end() || first->second.stretch == second->second.stretch)
    return std::nullopt;
  const std::optional<double> from = time_of(start, first->second);
  const std::optional<double> to = time_of(end, second->second);
  return from && to ? std::optional(static_cast<float>(*to - *from)) : std::nullopt;
}

}  // namespace wg::engine::gpu
