// Finds reads of a thread's local memory that the thread has not written.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <vector>

#include "core/analysis/races/line_history.h"

namespace wg {

class LocalHistory {
 public:
  /// For another block.
  void start(std::uint32_t warps);

  /// Returns the lanes that need a value, and have written none of its bytes.
  [[nodiscard]] LaneMask enter(std::uint32_t warp, const WarpAccess& access, const SyncRule& rule);

 private:
  static constexpr std::uint64_t kChunkBytes = 64;
  /// For each lane, a bit for each byte that it has written.
  using Chunk = std::array<std::uint64_t, kWarpSize>;

  /// By warp, and then by address over kChunkBytes.
  std::vector<std::map<std::uint64_t, Chunk>> written_;
};

}  // namespace wg
