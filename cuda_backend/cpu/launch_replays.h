// Runs a launch again on the CPU, in its own shape or another, from the memory that it started with.
#pragma once

#include "cuda_backend/cpu/launch_run.h"
#include "cuda_backend/engine/launch_stop.h"

namespace wg::engine::cpu {

/// What the launch's arguments point into, and its variables.
[[nodiscard]] LaunchArrays arrays_of(const LaunchState& launch, const KernelPlan& plan, void* const* arguments);

class LaunchReplays final : public Replays {
 public:
  /// All that it refers to must outlive the replays.
  struct Own {
    const LaunchState& launch;
    const KernelPlan& plan;
    void* const* arguments;
    LaunchFeed& feed;
    /// Has the launch's writes.
    UndoJournal& journal;
    const DeviceHeap& heap_before;
    /// Null if the launch was invalid, and so wrote nothing.
    LaunchRun* run;
  };

  explicit LaunchReplays(const Own& own) : own_(own) {}

  void trace(std::uint64_t block) override;
  void dump() override;
  [[nodiscard]] Verdict run(ShapeTrial& trial) override;
  void trace(ShapeTrial& trial, std::uint64_t block) override;

 private:
  [[nodiscard]] LaunchState state_of(const ShapeTrial& trial) const;
  void mark_reads(const LaunchState& launch, LaunchFeed& feed, ReadMarks& reads);
  /// Null unless the program's own launch has run to its end without an error.
  [[nodiscard]] const ReadMarks* own_reads(LaunchFeed& feed);

  Own own_;
  std::unique_ptr<ReadMarks> own_reads_;
};

}  // namespace wg::engine::cpu
