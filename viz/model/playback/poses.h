// What to show of a launch before the user has chosen.
#pragma once

#include <cstdint>

#include "viz/model/gpu/schedule_index.h"

namespace wg::viz {

/// Of the traced blocks, one that went wrong; else the middle one, which the edges of the data do not affect.
[[nodiscard]] std::uint64_t most_telling_block(const Kernel& kernel, const Launch& launch);

/// Near the middle of the launch, with some blocks finished and, if it ran about then, `block` still running.
[[nodiscard]] double most_telling_ns(const ScheduleIndex& schedule, std::uint64_t block);

}  // namespace wg::viz
