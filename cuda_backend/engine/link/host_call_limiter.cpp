#include "cuda_backend/engine/link/host_call_limiter.h"

namespace wg::engine {

void HostCallLimiter::send(const Event& event) {
  const auto* call = std::get_if<HostCall>(&event);
  const bool is_launch =
      std::holds_alternative<LaunchBegin>(event) || (call != nullptr && call->kind == HostCallKind::Launch);
  if (is_launch || std::holds_alternative<RunEnd>(event)) flush();
  const std::scoped_lock lock(mutex_);
  if (call == nullptr || call->kind == HostCallKind::HostCode || sent_since_launch_ < kMaxBetweenLaunches) {
    sent_since_launch_ += call != nullptr ? 1 : 0;
    next_->send(event);
    return;
  }
  const HostCall empty{.kind = call->kind, .calls = 0, .host_ns = call->host_ns, .host_thread = call->host_thread};
  HostCall& sum = sums_.try_emplace(call->kind, empty).first->second;
  sum.calls += call->calls;
  sum.bytes += call->bytes;
}

void HostCallLimiter::flush() {
  const std::scoped_lock lock(mutex_);
  for (const auto& [kind, sum] : sums_) next_->send(sum);
  sums_.clear();
  sent_since_launch_ = 0;
}

}  // namespace wg::engine
