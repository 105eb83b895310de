// What happens while the program is stopped at a launch: traces of more blocks, cells, steps, and trials of other
// shapes.
#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "cuda_backend/engine/launch/launch_replays.h"

namespace wg::engine {

/// Whether the run is only for traces of another launch, so that this one must run untouched and without stopping.
[[nodiscard]] inline bool is_passed_over(const Configure& settings, std::uint32_t launch) {
  return settings.only_launch != 0 && settings.only_launch != launch;
}

class LaunchStop {
 public:
  /// All the arguments must outlive this, and are those of the program's own launch. The viewer can change `settings`.
  LaunchStop(LaunchExecutor& executor, LaunchReporter& reporter, Configure& settings, const Kernel& kernel,
             const LaunchBegin& own)
      : executor_(&executor), reporter_(&reporter), settings_(&settings), kernel_(&kernel), own_(&own) {}

  /// Returns when the viewer lets the launch go ahead. With no `replays`, trials fail. Throws EndProgram.
  void wait(LaunchReplays* replays);

 private:
  /// Says that the program has stopped, and returns what the viewer asks for; nothing if the launch may go ahead.
  [[nodiscard]] std::optional<Command> next_request();
  void trace(const TraceBlock& request, LaunchReplays& replays);
  void try_shape(const TryShape& request, LaunchReplays* replays);
  /// Returns whether it can run.
  [[nodiscard]] bool begin(ShapeTrial& trial);
  [[nodiscard]] Verdict run(ShapeTrial& trial, LaunchReplays* replays);
  [[noreturn]] void end_program(const GpuLost& loss);

  LaunchExecutor* executor_;
  LaunchReporter* reporter_;
  Configure* settings_;
  const Kernel* kernel_;
  const LaunchBegin* own_;
  std::map<std::uint32_t, ShapeTrial> trials_;
};

}  // namespace wg::engine
