// Compares what two engines recorded of one launch.
#pragma once

#include <string>

#include "core/trace/recording.h"

namespace wg::test {

enum class Likeness {
  /// Each lane passes the same sites with the same arrays, offsets and values.
  EachLane,
  /// It also has the same company at each, and the launch the same counts, traffic and footprints.
  WholeWarps,
};

/// The first difference, in words; empty if there is none. It covers the blocks that `expected` has traced. What
/// atomics give back is left out, and so is which side of a branch goes first.
[[nodiscard]] std::string difference(const Recording& expected, const Recording& actual, std::size_t launch_index,
                                     Likeness likeness);

/// One line for each launch that differs, and one if the outputs do. Random kernels that are not structured are
/// compared lane by lane, and all others as whole warps.
[[nodiscard]] std::string differences(const Recording& expected, const Recording& actual);

}  // namespace wg::test
