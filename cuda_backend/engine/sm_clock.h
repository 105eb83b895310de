// Turns what blocks read from the GPU's timer, which may tick only once a microsecond, into a fine schedule.
#pragma once

#include <cstdint>
#include <span>

#include "core/trace/events.h"
#include "cuda_backend/probes/control.h"

namespace wg::engine {

/// Each SM's own clock gives the order and the distance of its blocks' starts and ends, and every time stays within the
/// tick that the timer showed. Where that leaves room, SMs start together. `times` is by block, and not empty.
[[nodiscard]] Schedule refined_schedule(std::span<const probes::BlockTimes> times, probes::ClockPace pace);

}  // namespace wg::engine
