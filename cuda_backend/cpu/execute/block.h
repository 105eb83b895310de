// Runs the warps of one block, in turn.
#pragma once

#include <optional>
#include <vector>

#include "cuda_backend/cpu/execute/warp.h"

namespace wg::engine::cpu {

/// Can be started again and again, as the block of that rank in another cluster of the launch.
class Block {
 public:
  /// The launch, each observer and the cluster must outlive this.
  Block(const LaunchState& launch, std::span<LaunchObserver* const> observers, ClusterState& cluster,
        std::uint32_t rank);

  void start(std::uint64_t index, bool is_traced);

  /// Starts a run of about a millisecond at most.
  void begin_run();
  [[nodiscard]] bool has_run_enough() {
    return state_.steps >= last_step_ || state_.global_accesses >= kGlobalAccessesOfARun ||
           state_.global.pending().is_full();
  }
  /// Returns the most progress that any made. Throws BlockFailure.
  Pause run_each_warp(const Turn& turn);
  /// Whether a warp has asked for it in this run.
  [[nodiscard]] bool needs_memory() const { return needs_memory_; }

  [[nodiscard]] std::span<Warp> warps() { return warps_; }
  /// For a block that cannot go on.
  [[nodiscard]] BlockFailure deadlock();

  [[nodiscard]] bool is_finished() const { return running_ == 0; }
  [[nodiscard]] std::uint64_t index() const { return state_.index; }
  [[nodiscard]] BlockState& state() { return state_; }
  /// The end of the innermost loop that one of its warps is running, if any is.
  [[nodiscard]] std::optional<ptx::SourcePosition> busy_loop() const;

  /// Ends the tracing, if it is done or `at_once`.
  [[nodiscard]] std::optional<BlockTrace> take_trace(bool at_once);

 private:
  /// It holds for a run that is not checked too, or its blocks would take other turns.
  static constexpr std::uint32_t kGlobalAccessesOfARun = 1 << 12;

  void open_barrier(std::uint32_t number, BarrierVotes votes, WarpMask arrived, std::uint32_t threads);

  const LaunchState* launch_;
  BlockState state_;
  std::vector<Warp> warps_;
  WarpMask running_ = 0;
  std::uint64_t last_step_ = 0;
  bool needs_memory_ = false;
};

}  // namespace wg::engine::cpu
