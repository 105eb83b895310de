// Where and when a GPU could have run each block.
#pragma once

#include <cstdint>
#include <span>

#include "core/trace/events.h"

namespace wg::engine::cpu {

enum class Placement {
  /// Each block goes to the SM that has room first, as on a GPU.
  FirstFree,
  /// Block n goes to SM n modulo their number, which is what a kernel that asks for its SM has been told.
  InTurn,
};

/// Blocks start in their order as there is room, and last their `steps` whoever shares their SM.
[[nodiscard]] Schedule simulate_schedule(std::span<const std::uint64_t> steps, std::uint32_t sm_count,
                                         std::uint32_t blocks_per_sm, Placement placement);

}  // namespace wg::engine::cpu
