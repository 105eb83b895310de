// Where steps end. Those in a block search from the cursor, so that a long trace costs no more than a short one.
#pragma once

#include <optional>

#include "viz/model/block/traced_block.h"
#include "viz/model/navigation/actions.h"

namespace wg::viz {

/// Where a step through the block from `clock` ends, backwards if `direction` is negative. Without a warp, it goes
/// through the events of all warps.
[[nodiscard]] std::optional<double> block_stop(const TracedBlock& block, Stride stride,
                                               std::optional<std::uint32_t> warp, double clock, int direction);

/// A wave is as many blocks as fit on the GPU at once. This is the nearest time after `ns`, or before it, at which the
/// last block of one starts.
[[nodiscard]] std::optional<double> wave_stop(const Schedule& schedule, std::uint64_t blocks_at_once, double ns,
                                              int direction);

/// Where the block next arrives at the line, or at the nearest one below that has events: in `warp` if that ever gets
/// there, else in any. After the last time comes the first again.
[[nodiscard]] std::optional<EventId> next_arrival(const TracedBlock& block, SourceLine line,
                                                  std::optional<std::uint32_t> warp, double clock);

}  // namespace wg::viz
