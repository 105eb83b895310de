// Runs some blocks of a launch as its kernel's twin, for their traces.
#pragma once

#include <span>

#include "cuda_backend/cpu/cpu_passes.h"

namespace wg::engine::cpu {

/// Throws std::runtime_error with a clause on the cause, PassTimeout and PassCancelled.
class TwinRun {
 public:
  /// All the arguments must outlive this. `setup` and `launch` are those of the kernel itself.
  TwinRun(const PassSetup& setup, const LaunchState& launch, const TwinRequest& request, PassTimer& timer);

  /// `own_arrays` and `journal` are the launch's. Memory is left as it is.
  [[nodiscard]] TwinResult run(std::span<const Array> own_arrays, UndoJournal& journal);

 private:
  /// From memory as undoing `journal` makes it.
  void run_from(UndoJournal& journal);
  /// Whether the block has read what the launch wrote, while that is not undone.
  [[nodiscard]] bool has_read_stale(Block& block) const;
  [[nodiscard]] bool may_wait() const { return launch_.workspace != 0 || !setup_.plan.waits.empty(); }
  [[nodiscard]] LaunchArrays arrays_with(std::span<const Array> own_arrays) const;
  /// Whether a block can hear of what others have done, other than by a race.
  [[nodiscard]] bool blocks_depend() const;
  /// As the kernel itself, which is many times faster.
  void pass_over(BlockRange blocks, Exclusive& exclusive);
  /// Ends once the wanted blocks among them have their traces, unless they are to run `to_the_end`.
  void trace(BlockRange blocks, bool to_the_end, Exclusive& exclusive);

  const PassSetup& setup_;
  const LaunchState& launch_;
  const TwinRequest& request_;
  PassTimer& timer_;
  LaunchState twin_;
  TwinResult result_;
  /// The launch's journal, during a run for which it is not undone.
  const UndoJournal* stale_ = nullptr;
  bool has_read_stale_ = false;
};

}  // namespace wg::engine::cpu
