// Runs a stopped launch again on the GPU, in its own shape or another, and leaves the program's memory as it was.
#pragma once

#include <functional>
#include <optional>

#include "cuda_backend/engine/launch_stop.h"
#include "cuda_backend/gpu/launch_study.h"
#include "cuda_backend/gpu/replay/marked_outputs.h"

namespace wg::engine::gpu {

class LaunchReplays final : public Replays {
 public:
  /// All that `setup` refers to must outlive this, and so must `request`.
  LaunchReplays(const StudySetup& setup, const LaunchRequest& request, MemoryMap memory);

  /// The passes over the program's own launch. Without them, trials are compared with a launch that wrote nothing.
  void study() { own_.run_passes(); }
  [[nodiscard]] bool has_counts() const { return own_.has_counts(); }
  bool note_writes(UnwrittenMemory& memory) const { return own_.note_writes(memory); }
  /// Leaves the program's memory as it was before the first replay.
  void restore_memory() { replayer_.memory().restore_for_program(); }

  void trace(std::uint64_t block) override { own_.trace_on_request(block); }
  void dump() override;
  [[nodiscard]] Verdict run(ShapeTrial& trial) override;
  void trace(ShapeTrial& trial, std::uint64_t block) override;

 private:
  /// Returns false if a display's watchdog leaves no time for the whole output.
  [[nodiscard]] bool keep_own_output();
  /// Returns false if the program's own launch has an error, or there is no time.
  [[nodiscard]] bool keep_own_reads();
  /// Calls `passes` with a study of the trial, while the replayer has the trial's shape and time limit.
  void with_study(ShapeTrial& trial, const std::function<void(LaunchStudy&)>& passes);

  StudySetup setup_;
  MemoryMap memory_;
  Replayer replayer_;
  LaunchArrays arrays_;
  LaunchStudy own_;
  /// These are made for the first trial.
  std::unique_ptr<MarkedOutputs> outputs_;
  /// Made for the first trial that needs it.
  std::unique_ptr<MarkedOutputs> reads_;
  std::optional<BufferPool> pool_;
  /// What the program's own launch took with the probes that a trial has.
  std::optional<double> marked_ms_;
  bool has_checked_own_ = false;
};

}  // namespace wg::engine::gpu
