// Gathers the scattered pieces of shared memory that a tensor copy or a product reaches, so that each line is judged
// once.
#pragma once

#include <cstdint>
#include <vector>

#include "core/analysis/races/line_history.h"

namespace wg {

/// No GPU has as much.
inline constexpr std::uint64_t kMaxSharedBytes = std::uint64_t{1} << 20;

class SweptLines {
 public:
  void add(std::uint64_t address, std::uint64_t bytes) {
    if (address + bytes > kMaxSharedBytes) return;
    LineHistory::for_each_part(address, bytes, [this](std::uint64_t start, LineHistory::ByteMask part) {
      const std::size_t line = start / LineHistory::kBytes;
      if (line >= by_line_.size()) by_line_.resize(line + 1);
      if (by_line_[line] == 0) lines_.push_back(line);
      by_line_[line] |= part;
    });
  }

  /// Calls `visit` with each line's Sweep, and is then empty.
  template <class Visit>
  void take(SiteKind kind, std::uint32_t lane, Visit visit) {
    for (const std::size_t line : lines_) {
      visit(LineHistory::Sweep{line * LineHistory::kBytes, by_line_[line], kind, lane});
      by_line_[line] = 0;
    }
    lines_.clear();
  }

 private:
  std::vector<LineHistory::ByteMask> by_line_;
  /// Those that have some bytes.
  std::vector<std::size_t> lines_;
};

}  // namespace wg
