// Runs the blocks of one cluster, in turn. Where a launch has no clusters, each block is one.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "cuda_backend/cpu/execute/block.h"

namespace wg::engine::cpu {

/// Can be started again and again, as another cluster of the launch.
class Cluster {
 public:
  /// The launch and each observer must outlive this.
  Cluster(const LaunchState& launch, std::span<LaunchObserver* const> observers);
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;

  /// `first` is the index of its block of rank 0. `traced` is sorted.
  void start(std::uint64_t first, std::span<const std::uint64_t> traced);

  /// Runs each block for about a millisecond at most. `exclusive` is as in Turn. Throws BlockFailure.
  Pause run(Worker& worker, Exclusive* exclusive);
  /// Makes its blocks' stores.
  void commit(UndoJournal& journal);
  /// Tells the observers, and calls `after` with each block that had not finished before this round.
  void end_round(const std::function<void(Block&)>& after);

  [[nodiscard]] bool is_finished() const;
  /// By rank.
  [[nodiscard]] std::span<const std::unique_ptr<Block>> blocks() const { return blocks_; }

 private:
  /// Calls `visit` with each warp and its turn, and returns whether it has held for any.
  template <class Visit>
  bool for_each_warp(Worker& worker, Exclusive* exclusive, Visit visit);
  /// For when no warp has anything to run, or all that have spin. Returns whether some can now go on.
  bool loosen(Worker& worker, Exclusive* exclusive, bool is_idle);
  [[nodiscard]] BlockFailure failure(Worker& worker);

  const LaunchState* launch_;
  ClusterState state_;
  std::vector<std::unique_ptr<Block>> blocks_;
  /// Those that end_round() has yet to find finished.
  std::vector<Block*> unfinished_;
};

}  // namespace wg::engine::cpu
