// How the blocks of a grid fall into clusters.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "core/trace/values.h"

namespace wg {

/// Blocks are known by their index in the grid. Where there are no clusters, each block is one.
class Clusters {
 public:
  /// `shape` is as LaunchBegin::cluster.
  Clusters(Dim3 grid, Dim3 shape) : grid_(grid), shape_(shape.volume() == 0 ? Dim3{1, 1, 1} : shape) {}

  [[nodiscard]] std::uint32_t blocks_in_each() const { return static_cast<std::uint32_t>(shape_.volume()); }

  [[nodiscard]] std::uint32_t rank_of(std::uint64_t block) const {
    const Dim3 at = grid_.position_of(block);
    return static_cast<std::uint32_t>(shape_.index_of({at.x % shape_.x, at.y % shape_.y, at.z % shape_.z}));
  }

  /// The block that has this rank in the cluster of `block`.
  [[nodiscard]] std::uint64_t beside(std::uint64_t block, std::uint32_t rank) const {
    return block - grid_.index_of(shape_.position_of(rank_of(block))) + grid_.index_of(shape_.position_of(rank));
  }

  /// These blocks and the rest of their clusters, sorted and each once.
  [[nodiscard]] std::vector<std::uint64_t> completed(std::span<const std::uint64_t> blocks) const {
    std::vector<std::uint64_t> all;
    for (const std::uint64_t block : blocks) {
      for (std::uint32_t rank = 0; rank < blocks_in_each(); ++rank) all.push_back(beside(block, rank));
    }
    std::ranges::sort(all);
    all.erase(std::ranges::unique(all).begin(), all.end());
    return all;
  }

 private:
  Dim3 grid_;
  Dim3 shape_;
};

}  // namespace wg
