// Decides where diverged lanes meet again.
//
// A warp always runs those of its lanes that are earliest in the code, and lanes at the same place run together. So it
// is the order of the basic blocks that makes lanes wait for each other.
#pragma once

#include <cstdint>
#include <vector>

namespace wg::engine::cpu {

/// The blocks that each basic block can go on to. Block 0 is the entry.
using FlowGraph = std::vector<std::vector<std::uint32_t>>;

/// The reachable blocks, each after all that lead to it, and each loop's together. A loop that can start its next turn
/// before its last block gets a new last block, which is added to `graph`, for those lanes to wait in.
[[nodiscard]] std::vector<std::uint32_t> order_blocks(FlowGraph& graph);

}  // namespace wg::engine::cpu
