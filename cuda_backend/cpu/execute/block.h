// Runs the warps of one block, in turn.
#pragma once

#include <exception>
#include <optional>
#include <vector>

#include "cuda_backend/cpu/execute/warp.h"

namespace wg::engine::cpu {

/// Can be started again and again, as another block of the launch.
class Block {
 public:
  /// The launch and each observer must outlive this.
  Block(const LaunchState& launch, std::span<LaunchObserver* const> observers);

  void start(std::uint64_t index, bool is_traced);

  /// Runs for about a millisecond at most. `exclusive` is as in Turn. Throws BlockFailure.
  Pause run(Worker& worker, Exclusive* exclusive);

  [[nodiscard]] bool is_finished() const { return running_ == 0; }
  [[nodiscard]] std::uint64_t index() const { return state_.index; }
  [[nodiscard]] BlockState& state() { return state_; }
  /// The end of the innermost loop that one of its warps is running, if any is.
  [[nodiscard]] std::optional<ptx::SourcePosition> busy_loop() const;

  /// Ends the tracing, if it is done or `at_once`.
  [[nodiscard]] std::optional<BlockTrace> take_trace(bool at_once);

 private:
  /// Returns the most progress that any made.
  Pause run_each_warp(const Turn& turn);
  void open_barrier(std::uint32_t number, BarrierVotes votes, WarpMask arrived, std::uint32_t threads);
  [[nodiscard]] BlockFailure deadlock();

  const LaunchState* launch_;
  BlockState state_;
  std::vector<Warp> warps_;
  WarpMask running_ = 0;
  /// Whether a warp has asked for it in this run.
  bool needs_memory_ = false;
};

}  // namespace wg::engine::cpu
