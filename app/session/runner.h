// What builds and runs programs for a session: this machine, or another.
#pragma once

#include <chrono>
#include <stop_token>

#include "app/session/checkup.h"
#include "app/session/queue.h"
#include "app/session/session.h"
#include "core/format/event_reader.h"

namespace wg::app {

/// How long a cancelled program has to end by itself. Its kernel must leave the GPU first.
inline constexpr std::chrono::milliseconds kCancelGrace{1500};

/// Commands on their way to the hook. They wait here until it has connected.
using CommandQueue = Queue<Command>;

/// Any number of threads may use one at once.
class Runner {
 public:
  virtual ~Runner() = default;

  /// Blocks. `sink` gets every event before the RunEnd, one at a time. Throws Cancelled if a stop is requested before
  /// the program starts, and another exception, with a message for the user, if it cannot start.
  [[nodiscard]] virtual RunEnd run(const SessionOptions& options, CommandQueue& commands, const EventSink& sink,
                                   const build::FactSink& facts, const std::stop_token& stop) = 0;

  /// Throws std::runtime_error if the machine cannot be reached, and Cancelled.
  [[nodiscard]] virtual Checkup examine(const std::stop_token& stop) = 0;
};

/// This machine, which can also be asked before a run.
class LocalRunner : public Runner {
 public:
  /// Throws std::runtime_error for a bad profile, or options at odds.
  virtual void check_engine(const SessionOptions& options) const = 0;
  /// Whether a program could be run on a GPU. Loads the driver in order to know.
  [[nodiscard]] virtual bool has_gpu() const = 0;
};

}  // namespace wg::app
