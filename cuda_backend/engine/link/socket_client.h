// An engine's end of the connection to Warpglass.
#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>

#include "core/link/channel.h"
#include "cuda_backend/engine/link/client.h"
#include "cuda_backend/engine/link/run_limit.h"

namespace wg::engine {

/// Ends the process at once, keeping what it has printed, and written to C's files. No destructor of the program's
/// runs.
[[noreturn]] void end_program();

/// Never destroyed: its thread listens until the process ends, and ends the process if Warpglass goes away.
class SocketClient final : public Client {
 public:
  /// Throws std::runtime_error.
  explicit SocketClient(const char* socket_path);

  void send(const Event& event) override;
  Command next_command() override;
  [[nodiscard]] bool has_command() const override;
  [[nodiscard]] bool has_cancelled() const override { return cancelled_; }
  [[nodiscard]] bool has_room() const override { return limit_.has_room(); }

 private:
  [[noreturn]] void listen();

  Channel channel_;
  RunLimit limit_;
  std::atomic<bool> cancelled_ = false;
  mutable std::mutex mutex_;
  std::condition_variable arrived_;
  std::deque<Command> commands_;
};

}  // namespace wg::engine
