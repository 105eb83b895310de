#include "core/analysis/races/cluster_barrier.h"

#include <algorithm>
#include <bit>

namespace wg {

void ClusterBarrier::start(std::uint32_t threads) {
  warps_.assign(order_->warps_end(), {});
  for (Actor warp = 0; warp < warps_.size(); ++warp) {
    const std::uint32_t first = warp % kWarpSize * kWarpSize;
    if (first < threads) warps_[warp].live = ~LaneMask{0} >> (kWarpSize - std::min(threads - first, kWarpSize));
  }
  live_threads_ = threads * order_->blocks();
  arrived_ = {};
}

std::uint32_t ClusterBarrier::arrivals_of(Actor warp, LaneMask lanes) const {
  return warps_[warp].arrivals[std::countr_zero(lanes)];
}

void ClusterBarrier::arrive(Actor warp, LaneMask lanes) {
  arrived_[arrivals_of(warp, lanes) % 2].join(order_->clock_of(warp));
  for (; lanes != 0; lanes &= lanes - 1) ++warps_[warp].arrivals[std::countr_zero(lanes)];
}

bool ClusterBarrier::lets_through(Actor warp, LaneMask lanes) const {
  const std::uint32_t needed = arrivals_of(warp, lanes);
  return std::ranges::all_of(warps_, [needed](const Warp& other) {
    LaneMask rest = other.live;
    while (rest != 0 && other.arrivals[std::countr_zero(rest)] >= needed) rest &= rest - 1;
    return rest == 0;
  });
}

void ClusterBarrier::pass(Actor warp, LaneMask lanes) {
  order_->learn(warp, arrived_[(arrivals_of(warp, lanes) + 1) % 2]);
}

void ClusterBarrier::exit(Actor warp, LaneMask lanes) {
  lanes &= warps_[warp].live;
  if (lanes == 0) return;
  arrive(warp, lanes);
  warps_[warp].live &= ~lanes;
  live_threads_ -= std::popcount(lanes);
}

}  // namespace wg
