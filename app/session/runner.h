// Another machine that builds and runs programs in place of this one.
#pragma once

#include "app/session/local/checkup.h"
#include "app/session/local/live_run.h"

namespace wg::app {

/// Any number of threads may use one at once.
class Runner {
 public:
  virtual ~Runner() = default;

  /// As run_live().
  [[nodiscard]] virtual RunEnd run(const SessionOptions& options, CommandQueue& commands, const EventSink& sink,
                                   const build::FactSink& facts, const std::stop_token& stop) = 0;

  /// As examine_machine(). Throws std::runtime_error if it cannot be reached, and Cancelled.
  [[nodiscard]] virtual Checkup examine(const std::stop_token& stop) = 0;
};

}  // namespace wg::app
