// The work that has not finished when its call returns: a kernel or host function that waits, and all that its stream
// holds behind it.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>

#include "cuda_backend/engine/host/order/stream_key.h"

namespace wg::engine::cpu {

class Backlog {
 public:
  /// Called again and again, once all that it must follow is done, until it returns true.
  using Step = std::function<bool()>;

  /// Stands for one piece of work. The default one is done.
  struct Ticket {
    StreamKey stream;
    std::uint64_t number = 0;
  };

  /// Takes its first step at once unless its stream is held up, and keeps it if it is not done then.
  Ticket submit(StreamKey stream, Step step);
  /// Gives all work that can go on a step.
  void advance();

  [[nodiscard]] bool is_empty() const { return queues_.empty(); }
  /// Whether new work in the stream would have to wait.
  [[nodiscard]] bool holds_up(StreamKey stream) const { return follows_any(stream, UINT64_MAX); }
  /// Whether synchronising with the stream would.
  [[nodiscard]] bool is_busy(StreamKey stream) const;
  [[nodiscard]] bool is_pending(Ticket ticket) const;

 private:
  struct Work {
    std::uint64_t number = 0;
    Step step;
  };

  [[nodiscard]] bool follows_any(StreamKey stream, std::uint64_t number) const;

  /// None is empty.
  std::map<StreamKey, std::deque<Work>> queues_;
  std::uint64_t submitted_ = 0;
};

}  // namespace wg::engine::cpu
