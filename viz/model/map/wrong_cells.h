// Elements of a run's output that an exercise has found wrong.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/trace/recording.h"

namespace wg::viz {

struct WrongCell {
  /// The launch that shows it, and its place: the array's base, and the byte from there.
  std::uint32_t launch = 0;
  std::uint64_t base = 0;
  std::uint64_t byte = 0;
  /// What it should hold.
  std::string wanted;
  std::optional<ThreadId> writer;
};

using WrongCells = std::vector<WrongCell>;

}  // namespace wg::viz
