// An address in the shared memory of any block of a cluster, as a GPU has it. Device code compiles this too.
#pragma once

#include <cstdint>

namespace wg {

struct ClusterAddress {
  static constexpr std::uint32_t kRankShift = 24;

  /// The block's, within its cluster. 0 in a launch that has none.
  std::uint32_t rank = 0;
  /// In the terms of Array::base.
  std::uint32_t offset = 0;

  [[nodiscard]] static constexpr ClusterAddress of(std::uint64_t bits) {
    return {static_cast<std::uint32_t>(bits) >> kRankShift, static_cast<std::uint32_t>(bits) % (1U << kRankShift)};
  }
  [[nodiscard]] constexpr std::uint32_t bits() const { return rank << kRankShift | offset; }
};

}  // namespace wg
