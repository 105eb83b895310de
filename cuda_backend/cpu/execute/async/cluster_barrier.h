// The barrier of a cluster, at which threads arrive first and wait later.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

#include "core/trace/values.h"

namespace wg::engine::cpu {

/// It opens once all the threads that have not exited have arrived.
class ClusterBarrier {
 public:
  void start(std::uint32_t blocks, std::uint32_t threads_in_each) {
    arrived_.assign(std::size_t{blocks} * kWarpSize, 0);
    live_ = missing_ = blocks * threads_in_each;
  }

  void arrive(std::uint32_t rank, std::uint32_t warp, LaneMask lanes) {
    LaneMask& arrived = arrived_[rank * kWarpSize + warp];
    missing_ -= std::popcount(lanes & ~arrived);
    arrived |= lanes;
    if (missing_ != 0) return;
    std::ranges::fill(arrived_, 0);
    missing_ = live_;
  }

  void leave(std::uint32_t rank, std::uint32_t warp, LaneMask lanes) {
    live_ -= std::popcount(lanes);
    arrive(rank, warp, lanes);
  }

  /// The warp's lanes that have arrived since it last opened.
  [[nodiscard]] LaneMask arrived(std::uint32_t rank, std::uint32_t warp) const {
    return arrived_[rank * kWarpSize + warp];
  }
  [[nodiscard]] std::uint32_t missing() const { return missing_; }

 private:
  std::vector<LaneMask> arrived_;
  std::uint32_t live_ = 0;
  std::uint32_t missing_ = 0;
};

}  // namespace wg::engine::cpu
