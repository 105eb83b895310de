// The copies that one warp has started with cp.async, and whose bytes have yet to arrive.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <span>

#include "core/trace/values.h"

namespace wg::engine::cpu {

/// Every `shared` is the block's shared memory.
class CopyQueue {
 public:
  static constexpr std::uint32_t kMostBytes = 16;

  struct Copy {
    LaneMask lanes = 0;
    std::uint32_t bytes = 0;
    std::array<std::uint32_t, kWarpSize> offsets{};
    std::array<std::array<std::byte, kMostBytes>, kWarpSize> values{};
  };

  void clear();
  void start(const Copy& copy, std::span<std::byte> shared);
  /// Closes each lane's open group.
  void commit(LaneMask lanes);
  /// Finishes all but the latest `unfinished` of the lanes' closed groups.
  void finish_groups(LaneMask lanes, std::uint32_t unfinished, std::span<std::byte> shared);

  /// How many have been started.
  [[nodiscard]] std::uint64_t count() const { return finished_ + entries_.size(); }
  /// Finishes the lanes' part in the first `count`.
  void finish_first(std::uint64_t count, LaneMask lanes, std::span<std::byte> shared);

 private:
  struct Entry {
    Copy copy;
    std::array<std::uint32_t, kWarpSize> groups{};
  };

  void drop_finished();

  std::deque<Entry> entries_;
  /// Those that came before the first entry.
  std::uint64_t finished_ = 0;
  /// Each lane's, counting from 0.
  std::array<std::uint32_t, kWarpSize> open_groups_{};
};

}  // namespace wg::engine::cpu
