// The barrier of a cluster, at which each thread first arrives and later waits.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/analysis/races/cluster_order.h"

namespace wg {

class ClusterBarrier {
 public:
  /// `order` must outlive this.
  explicit ClusterBarrier(ClusterOrder& order) : order_(&order) {}

  /// `threads` is the number in each block.
  void start(std::uint32_t threads);

  void arrive(Actor warp, LaneMask lanes);
  /// Whether all threads have come to the phase at which these lanes last arrived.
  [[nodiscard]] bool lets_through(Actor warp, LaneMask lanes) const;
  void pass(Actor warp, LaneMask lanes);
  /// Threads that have ended count as having arrived.
  void exit(Actor warp, LaneMask lanes);

  [[nodiscard]] bool have_all_ended() const { return live_threads_ == 0; }

 private:
  struct Warp {
    LaneMask live = 0;
    std::array<std::uint32_t, kWarpSize> arrivals{};
  };

  /// Of the first of the lanes.
  [[nodiscard]] std::uint32_t arrivals_of(Actor warp, LaneMask lanes) const;

  ClusterOrder* order_;
  std::vector<Warp> warps_;
  std::uint32_t live_threads_ = 0;
  /// Of the even and the odd phases. No thread can be further ahead of another.
  std::array<SyncClock, 2> arrived_;
};

}  // namespace wg
