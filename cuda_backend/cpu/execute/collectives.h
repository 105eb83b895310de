// Shuffles, votes, matches, reductions and __syncwarp.
#pragma once

#include "cuda_backend/cpu/execute/warp_state.h"

namespace wg::engine::cpu {

/// Lanes at one collective op. Parties at different ops of the same kind can meet.
struct Party {
  const Op* op = nullptr;
  LaneMask lanes = 0;
};

/// All the lanes that the party's member masks name. A matrix instruction takes the whole warp.
[[nodiscard]] LaneMask members_of(Party party, WarpState& warp);

/// A shuffle from a lane that takes no part gives 0; on a GPU the value is undefined.
void execute_collective(std::span<const Party> parties, WarpState& warp, const Turn& turn);

}  // namespace wg::engine::cpu
