// Decides which of a thread's reads go into each of its writes.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/analysis/motion/block_flow.h"

namespace wg {

/// It is told one thread's touches, in their order.
class RecentReads {
 public:
  struct Taken {
    std::vector<std::uint32_t> reads;
    bool is_copy = false;
  };

  explicit RecentReads(const BlockFlow& flow) : flow_(flow) {}

  void add(std::uint32_t read);
  [[nodiscard]] Taken take_for(const Touch& write);

 private:
  struct Entry {
    std::uint32_t index = 0;
    const Touch* read = nullptr;
    bool is_used = false;
  };
  using Entries = std::vector<Entry*>;

  [[nodiscard]] Entry* copied_by(const Touch& write);
  /// Those since the last barrier, and a few that were held across it.
  [[nodiscard]] Entries within_reach(const Touch& write);
  [[nodiscard]] bool add_up_to(const Entries& entries, const Touch& write) const;
  [[nodiscard]] bool is_on_line_of(const Touch& read, const Touch& write) const;

  const BlockFlow& flow_;
  /// Those of shared memory are apart, so that a loop over a tile does not push out the next tile's values.
  std::array<std::vector<Entry>, 2> entries_;
};

}  // namespace wg
