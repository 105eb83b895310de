// Runs the lanes of one warp.
#pragma once

#include "cuda_backend/cpu/execute/paths.h"
#include "cuda_backend/cpu/execute/warp_state.h"

namespace wg::engine::cpu {

/// Why a warp or block has stopped running, from the least progress to the most.
enum class Pause {
  /// It had nothing to run.
  Idle,
  /// It waits in a loop for someone else to change memory.
  Spinning,
  /// It can go on only while its block runs alone.
  NeedsMemory,
  Ran,
};

class Warp {
 public:
  Warp(const LaunchState& launch, std::uint32_t number, std::uint32_t rank);

  void start(const LaunchState& launch, std::uint64_t block, bool is_traced);

  /// Runs for a few hundred instructions at most, unless they have no loop or return. Throws BlockFailure.
  Pause run(const Turn& turn);

  /// Returns whether any lanes have waited there.
  bool open_barrier(std::uint32_t number, BarrierVotes votes, const Program& program);
  /// These three are for when nothing else can go on, and return whether they have changed anything. The first lets
  /// lanes pass those of the warp that wait.
  bool overtake() { return awaits_ && paths_.overtake(); }
  /// Has the waits that only try end in failure.
  bool fail_tries(const Turn& turn);
  /// Carries out a collective whose other members will never come.
  bool force_collective(const Turn& turn) { return !awaits_ && meet(turn, true); }

  [[nodiscard]] std::span<const Path> paths() const { return paths_.all(); }
  [[nodiscard]] WarpState& state() { return state_; }
  /// The lanes that are earliest in the code. The warp has some.
  [[nodiscard]] const Path& foremost() const;

 private:
  enum class Outcome { GoOn, MayPause, MustPause, NeedsMemory };

  /// Up to the first op that changes where some lanes go.
  Outcome run_path(Path& path, const Turn& turn);
  Outcome jump(Path& path, std::uint32_t target);
  Outcome branch(const Op& op, Path& path, LaneMask taken, const Turn& turn);
  Outcome branch_by_index(const Op& op, Path& path, const Turn& turn);
  Outcome call(const Op& op, Path& path, const Turn& turn);
  Outcome exit(const Op& op, Path& path, bool traps, const Turn& turn);
  Outcome arrive(const Op& op, Path& path, const Turn& turn);
  /// For a path of which only `through` can go on.
  Outcome hold(const Op& op, Path& path, LaneMask through, const Turn& turn);
  /// Lets the paths run whose wait is over for any lane.
  void release(const Turn& turn);
  /// Carries out the collectives whose members are all there, or if `forced` the first. Returns whether there were any.
  bool meet(const Turn& turn, bool forced);

  WarpState state_;
  Paths paths_;
  std::shared_ptr<const Frame> kernel_frame_;
  std::uint64_t polled_before_ = 0;
  std::uint32_t impatience_ = 0;
  /// Whether any path may be at an Await.
  bool awaits_ = false;
};

}  // namespace wg::engine::cpu
