// The shared memory of a block, and of the others in its cluster.
#pragma once

#include <optional>

#include "cuda_backend/cpu/execute/warp_state.h"

namespace wg::engine::cpu {

/// The block that has the rank, which may have ended. Throws BlockFailure for those lanes if there is none.
[[nodiscard]] BlockState& block_of_rank(std::uint32_t rank, const Op& op, LaneMask lanes, const WarpState& warp,
                                        const Turn& turn);
/// The same, but it throws too if that block has ended.
[[nodiscard]] BlockState& running_block(std::uint32_t rank, const Op& op, LaneMask lanes, const WarpState& warp,
                                        const Turn& turn);

/// Empty unless the generic address is in shared memory. An op of Space::Shared can reach only its own block.
[[nodiscard]] std::optional<ClusterAddress> shared_place(std::uint64_t generic, const Op& op, const BlockState& block);

/// Reports the bytes unless they are all in shared memory, and in that array if it confines them.
[[nodiscard]] bool check_shared_bounds(ClusterAddress place, std::uint64_t bytes, const Reach& reach, const Op& op,
                                       LaneMask lanes, const WarpState& warp, const Turn& turn);
void report_shared(ClusterAddress place, Problem problem, const Op& op, LaneMask lanes, const WarpState& warp,
                   const Turn& turn, std::optional<std::uint64_t> origin = std::nullopt);

}  // namespace wg::engine::cpu
