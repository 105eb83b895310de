// Cuts the copy of a program's output that a recording keeps.
#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "core/trace/events.h"

namespace wg::app {

/// What is kept of each of stdout and stderr.
inline constexpr std::size_t kMaxOutputBytes = std::size_t{8} << 20;

class OutputCap {
 public:
  /// The part of `output` that there is room for; and where a stream is cut, a line on stderr that says so.
  [[nodiscard]] std::vector<Output> keep(const Output& output);

 private:
  std::array<std::size_t, 2> seen_bytes_{};
};

}  // namespace wg::app
