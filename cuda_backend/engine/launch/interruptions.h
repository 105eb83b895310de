// The ways in which a pass is cut short, and what the viewer is told of them.
#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "cuda_backend/engine/link/launch_reporter.h"

namespace wg::engine {

/// A place in the user's files.
struct LoopPosition {
  std::int32_t file = -1;
  std::uint32_t line = 0;
};

/// A pass has run for longer than LaunchReporter::timeout_seconds().
struct PassTimeout : std::exception {
  PassTimeout(std::optional<LoopPosition> stuck_in, std::string_view literal) : loop(stuck_in), remark(literal) {}

  std::optional<LoopPosition> loop;
  /// Follows the number of seconds in the message.
  std::string_view remark;
};

/// The viewer has cancelled the run while a kernel ran.
struct PassCancelled : EndProgram {
  explicit PassCancelled(std::optional<LoopPosition> running) : loop(running) {}

  std::optional<LoopPosition> loop;
};

/// A trial has run out of time, and that has been reported.
struct TrialTimeout : std::runtime_error {
  TrialTimeout() : std::runtime_error("it ran out of time") {}
};

/// A trial has left the GPU unusable. The message is a sentence.
struct GpuLost : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Reports that the kernel has run out of time, and throws EndProgram, or for a trial TrialTimeout.
[[noreturn]] void end_by_timeout(LaunchReporter& reporter, const Kernel& kernel, const PassTimeout& timeout);

/// Calls `passes`, and reports a PassTimeout or PassCancelled of theirs. `send_found` comes first then, unless a trial
/// has timed out: its verdict is its first error, and that it hangs says most. Throws as end_by_timeout().
void report_interruptions(LaunchReporter& reporter, const Kernel& kernel, const std::function<void()>& passes,
                          const std::function<void()>& send_found = {});

/// Calls a pass that a launch can do without, and returns a clause on why it has failed, if it has. That is no finding.
/// Throws EndProgram and GpuLost.
[[nodiscard]] std::optional<std::string> failure_of(const std::function<void()>& pass);

}  // namespace wg::engine
