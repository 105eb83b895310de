// What is learnt by running a stopped launch again: more traces, its arrays and steps, its output, and the verdicts of
// trials.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>

#include "cuda_backend/engine/cells/launch_cells.h"
#include "cuda_backend/engine/launch/pass_sequence.h"
#include "cuda_backend/engine/steps/block_steps.h"

namespace wg::engine {

/// What a run keeps, from one launch to the next, of what its kernels compute.
struct RunValues {
  RunCells cells;
  RunSteps steps;
};

/// Methods throw as PassSequence's do.
class LaunchReplays {
 public:
  /// `reporter`, `subject` and `begin` are those of the program's own launch. All but `subject` must outlive this.
  LaunchReplays(ReplayExecutor& executor, LaunchReporter& reporter, const PassSubject& subject,
                const LaunchBegin& begin, RunValues& run);

  /// The passes over the program's own launch. Without them, trials are compared with a launch that wrote nothing.
  void study();
  void trace(std::uint64_t block);
  /// Calls dump_output(), if it is known what the launch writes.
  void dump();

  /// Sends the trial's events from Arrays on, except for the verdict.
  [[nodiscard]] Verdict judge(ShapeTrial& trial);
  /// Does nothing for a trial that has not run.
  void trace(ShapeTrial& trial, std::uint64_t block);
  /// After its verdict: the arrays and steps that a detailed trial gets unasked, or only the arrays' shapes.
  void add_values(ShapeTrial& trial, bool only_shapes);

  /// These two ignore a request for a launch or trial that has not run.
  void serve(const AskCells& request);
  void serve(const AskSteps& request);

 private:
  /// What a launch or trial that has run can tell of what it computes.
  struct Values {
    LaunchCells cells;
    BlockSteps steps;
    /// Null for the program's own launch.
    ShapeTrial* trial = nullptr;
  };

  [[nodiscard]] Values* values_of(std::uint32_t launch);
  /// Calls `use` with the passes of that launch or trial.
  void with_passes(Values& values, const std::function<void(PassExecutor&)>& use);
  void send_steps(Values& values, const std::optional<BlockSteps::Work>& work);
  void send_unasked(Values& values);
  [[nodiscard]] PassSubject subject_of(const ShapeTrial& trial) const;

  ReplayExecutor& executor_;
  LaunchReporter& reporter_;
  PassSubject subject_;
  RunValues& run_;
  PassExecutor* own_passes_ = nullptr;
  std::optional<PassSequence> own_;
  Values own_values_;
  std::map<std::uint32_t, Values> trial_values_;
};

}  // namespace wg::engine
