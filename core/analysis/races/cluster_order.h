// Which accesses of a cluster's warps are certain to come before which others. In a launch with no clusters, each block
// is one. Where this is not exact it orders too much, so that it may hide a race but never invents one: a lane that
// fences, arrives or waits does so for its whole warp.
#pragma once

#include <cstdint>
#include <vector>

#include "core/analysis/races/clocks.h"

namespace wg {

class ClusterOrder {
 public:
  /// `warps` is the number in each block.
  void start(std::uint32_t blocks, std::uint32_t warps);

  [[nodiscard]] std::uint32_t blocks() const { return blocks_; }
  /// Past the last warp's.
  [[nodiscard]] Actor warps_end() const { return static_cast<Actor>(warps_.size()); }
  /// One that is no warp.
  [[nodiscard]] Actor new_actor() { return actors_++; }

  [[nodiscard]] SyncTime now() const { return now_; }
  [[nodiscard]] const Knowledge& of(Actor warp) const { return warps_[warp].knowledge; }
  /// For Stamp::after_barriers.
  [[nodiscard]] std::int32_t barriers_of(Actor warp) const { return warps_[warp].barriers; }
  /// When a warp leaves a barrier for some of the warps.
  void count_barrier(Actor warp) { ++warps_[warp].barriers; }

  /// A __syncwarp or other collective. `is_whole` if no lane that is still live stays away.
  void meet(Actor warp, LaneMask lanes, bool is_whole);
  /// All threads of a block that are still live pass a barrier.
  void pass_together(std::uint32_t rank);

  /// All that the warp has done and knows of.
  [[nodiscard]] SyncClock clock_of(Actor warp);
  void learn(Actor warp, const SyncClock& clock);

 private:
  struct Warp {
    Knowledge knowledge;
    std::int32_t barriers = 0;
  };

  std::uint32_t blocks_ = 1;
  std::uint32_t warps_in_block_ = 0;
  Actor actors_ = 0;
  SyncTime now_ = 0;
  std::vector<Warp> warps_;
};

}  // namespace wg
