// Runs a stopped launch again on the GPU, in its own shape or another, and leaves the program's memory as it was.
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "cuda_backend/gpu/gpu_passes.h"

namespace wg::engine::gpu {

class GpuReplays final : public ReplayExecutor {
 public:
  /// All that `setup` refers to must outlive this, and so must `reporter` and `request`.
  GpuReplays(const PassSetup& setup, LaunchReporter& reporter, const LaunchRequest& request, MemoryMap memory);

  [[nodiscard]] GpuPasses& own_passes() override { return own_; }
  bool with_own_outputs(Dumped what, const UseOutputs& use) override;
  void prepare(ShapeTrial& trial) override;
  void with_trial(ShapeTrial& trial, const UseTrial& use) override;
  void with_reads(ShapeTrial& trial, const UseOutputs& use) override;

  /// Leaves the program's memory as it was before the first replay.
  void restore_memory() { runner_.memory().restore_for_program(); }

 private:
  /// Returns false if a display's watchdog leaves no time for the whole output.
  [[nodiscard]] bool keep_own_output();
  /// Returns false if the program's own launch has an error, or there is no time.
  [[nodiscard]] bool keep_own_reads();
  /// Calls `use` with the trial's passes, while the runner has the trial's shape and time limit.
  void with_passes(ShapeTrial& trial, const std::function<void(GpuPasses&)>& use);

  PassSetup setup_;
  MemoryMap memory_;
  KernelRunner runner_;
  LaunchArrays arrays_;
  GpuPasses own_;
  /// These are made for the first trial.
  std::unique_ptr<MarkedOutputs> outputs_;
  /// Made for the first trial that needs it.
  std::unique_ptr<MarkedOutputs> reads_;
  std::optional<BufferPool> pool_;
  /// What the program's own launch took with the probes that a trial has.
  std::optional<double> marked_ms_;
};

}  // namespace wg::engine::gpu
