// Keeps a program that makes millions of copies or allocations from sending an event for each.
#pragma once

#include <map>
#include <mutex>

#include "cuda_backend/engine/link/client.h"

namespace wg::engine {

/// Passes everything on, but past a limit it sums HostCalls by kind, until the next launch or flush().
class HostCallLimiter final : public Client {
 public:
  static constexpr std::uint32_t kMaxBetweenLaunches = 256;

  /// `next` must outlive this.
  explicit HostCallLimiter(Client& next) : next_(&next) {}

  void send(const Event& event) override;
  Command next_command() override { return next_->next_command(); }
  [[nodiscard]] bool has_command() const override { return next_->has_command(); }
  [[nodiscard]] bool has_cancelled() const override { return next_->has_cancelled(); }
  [[nodiscard]] bool has_room() const override { return next_->has_room(); }

  /// Sends the sums so far. Any thread may call it.
  void flush();

 private:
  Client* next_;
  std::mutex mutex_;
  std::uint32_t sent_since_launch_ = 0;
  std::map<HostCallKind, HostCall> sums_;
};

}  // namespace wg::engine
