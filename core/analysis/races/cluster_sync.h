// All the ways in which the warps of one cluster order their accesses.
#pragma once

#include "core/analysis/races/cluster_barrier.h"
#include "core/analysis/races/flag_order.h"
#include "core/analysis/races/flights.h"

namespace wg {

struct ClusterSync {
  /// `grid_order` must outlive this.
  explicit ClusterSync(GridOrder& grid_order)
      : grid(grid_order),
        flags(order, grid_order),
        barrier(order),
        memory_barriers(order),
        flights(order, memory_barriers) {}
  ClusterSync(const ClusterSync&) = delete;
  ClusterSync& operator=(const ClusterSync&) = delete;

  /// What the kernel has no use for is left as it is. `block` is the shape of each.
  void start(const SyncRules& rules, Dim3 block) {
    order.start(grid.clusters().blocks_in_each(), warps_in(block));
    if (rules.has_fences()) flags.start();
    if (follows_exits(rules)) barrier.start(static_cast<std::uint32_t>(block.volume()));
    if (!rules.has_async_work()) return;
    memory_barriers.start();
    flights.start();
  }

  [[nodiscard]] bool follows_exits(const SyncRules& rules) const {
    return order.blocks() > 1 || rules.has_cluster_barrier();
  }

  GridOrder& grid;
  ClusterOrder order;
  FlagOrder flags;
  ClusterBarrier barrier;
  MemoryBarriers memory_barriers;
  Flights flights;
};

}  // namespace wg
