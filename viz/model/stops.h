// Where steps end.
#pragma once

#include <optional>
#include <vector>

#include "viz/model/actions.h"
#include "viz/model/schedule_index.h"
#include "viz/model/traced_block.h"

namespace wg {

/// The clocks, in order, at which a step through the block can end. Without a warp, those of all warps.
[[nodiscard]] std::vector<double> block_stops(const TracedBlock& block, Stride stride,
                                              std::optional<std::uint32_t> warp);

/// A wave is as many blocks as fit on the GPU at once. These are the times at which the last block of each has
/// started, with the launch's start and end.
[[nodiscard]] std::vector<double> wave_stops(const ScheduleIndex& schedule, std::uint64_t blocks_at_once);

/// The nearest stop after `time`, or before it if `direction` is negative.
[[nodiscard]] std::optional<double> next_stop(const std::vector<double>& stops, double time, int direction);

/// Where the block next arrives at the line, or at the nearest one below that has events: in `warp` if that ever gets
/// there, else in any. After the last time comes the first again.
[[nodiscard]] std::optional<EventId> next_arrival(const TracedBlock& block, SourceLine line,
                                                  std::optional<std::uint32_t> warp, double clock);

}  // namespace wg
