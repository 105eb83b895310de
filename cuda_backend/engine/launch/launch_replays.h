// What is learnt by running a stopped launch again: more traces, its output, and the verdicts of trials.
#pragma once

#include <cstdint>
#include <optional>

#include "cuda_backend/engine/launch/pass_sequence.h"

namespace wg::engine {

/// Methods throw as PassSequence's do.
class LaunchReplays {
 public:
  /// `reporter` and `subject` are those of the program's own launch. `executor` and `reporter` must outlive this.
  LaunchReplays(ReplayExecutor& executor, LaunchReporter& reporter, const PassSubject& subject)
      : executor_(executor), reporter_(reporter), subject_(subject) {}

  /// The passes over the program's own launch. Without them, trials are compared with a launch that wrote nothing.
  void study();
  void trace(std::uint64_t block);
  /// Calls dump_output(), if it is known what the launch writes.
  void dump();

  /// Sends the trial's events from Arrays on, except for the verdict.
  [[nodiscard]] Verdict judge(ShapeTrial& trial);
  /// Does nothing for a trial that has not run.
  void trace(ShapeTrial& trial, std::uint64_t block);

 private:
  [[nodiscard]] PassSubject subject_of(const ShapeTrial& trial) const;

  ReplayExecutor& executor_;
  LaunchReporter& reporter_;
  PassSubject subject_;
  std::optional<PassSequence> own_;
};

}  // namespace wg::engine
