// Runs a launch again on the CPU, in its own shape or another, from the memory that it started with.
#pragma once

#include <memory>

#include "cuda_backend/cpu/cpu_passes.h"

namespace wg::engine::cpu {

class CpuReplays final : public ReplayExecutor {
 public:
  /// The program's own launch. All that it refers to must outlive the replays.
  struct Own {
    const LaunchState& launch;
    LaunchReporter& reporter;
    /// Has the launch's writes.
    UndoJournal& journal;
    /// Null if the launch was invalid, and so wrote nothing.
    CpuPasses* passes;
  };

  CpuReplays(const PassSetup& setup, const Own& own) : setup_(setup), own_(own) {}

  [[nodiscard]] PassExecutor& own_passes() override { return *own_.passes; }
  bool with_own_outputs(Dumped what, const UseOutputs& use) override;
  void prepare(ShapeTrial& trial) override;
  void with_trial(ShapeTrial& trial, const UseTrial& use) override;
  void with_reads(ShapeTrial& trial, const UseOutputs& use) override;

 private:
  [[nodiscard]] LaunchState state_of(const ShapeTrial& trial) const;
  void mark_reads(const LaunchState& launch, LaunchReporter& reporter, ReadMarks& reads);
  /// Null unless the program's own launch has run to its end without an error.
  [[nodiscard]] const ReadMarks* own_reads(LaunchReporter& reporter);

  PassSetup setup_;
  Own own_;
  std::unique_ptr<ReadMarks> own_reads_;
};

}  // namespace wg::engine::cpu
