// Finds barriers that some threads of a block never reach, because they leave the kernel first.
#pragma once

#include <optional>

#include "core/trace/recording.h"

namespace wg {

struct SkippedBarrier {
  /// A thread that waits there.
  Moment waiting;
  /// How many of its block's threads never come.
  std::uint32_t absent = 0;
};

/// The first in the launch's traces.
[[nodiscard]] std::optional<SkippedBarrier> find_skipped_barrier(const Kernel& kernel, const Launch& launch);

}  // namespace wg
