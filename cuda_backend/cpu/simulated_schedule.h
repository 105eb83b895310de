// Where and when a GPU could have run each block.
#pragma once

#include <cstdint>
#include <span>

#include "core/trace/clusters.h"
#include "core/trace/events.h"

namespace wg::engine::cpu {

enum class Placement {
  /// Each block goes to the SM that has room first, as on a GPU.
  FirstFree,
  /// The nth block to start goes to SM n modulo their number, which is what a kernel that asks for its SM has been
  /// told.
  InTurn,
};

/// Blocks start in their order as there is room, and last their `steps` whoever shares their SM. Those of a cluster
/// start together, each on another SM if there are enough.
[[nodiscard]] Schedule simulate_schedule(std::span<const std::uint64_t> steps, const Clusters& clusters,
                                         std::uint32_t sm_count, std::uint32_t blocks_per_sm, Placement placement);

}  // namespace wg::engine::cpu
