// Follows a run of a grid by the clock: when to show progress, and when to end it.
#pragma once

#include <chrono>
#include <optional>

#include "cuda_backend/cpu/execute/grid_run.h"
#include "cuda_backend/engine/launch/interruptions.h"

namespace wg::engine::cpu {

class PassTimer {
 public:
  /// `reporter` must outlive this.
  explicit PassTimer(const LaunchReporter& reporter) : reporter_(&reporter) {}

  /// Each run has the whole timeout.
  void start();
  void note_finished_block() { latest_finish_ = Clock::now(); }
  [[nodiscard]] std::chrono::duration<double> elapsed() const { return Clock::now() - started_; }

  /// Throws PassCancelled after Cancel, and PassTimeout at the timeout.
  void end_if_due(const GridRun& grid);
  /// Calls end_if_due(), and returns whether it is time to tell the viewer how far the run has come.
  [[nodiscard]] bool is_tick(const GridRun& grid);

 private:
  using Clock = std::chrono::steady_clock;

  const LaunchReporter* reporter_;
  Clock::time_point started_;
  /// Empty until the first run.
  std::optional<Clock::time_point> next_tick_;
  Clock::time_point latest_finish_;
  /// That of the oldest block, when one was last seen running.
  std::optional<LoopPosition> latest_loop_;
};

}  // namespace wg::engine::cpu
