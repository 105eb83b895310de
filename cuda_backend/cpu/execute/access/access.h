// Loads, stores and atomics: checked, carried out, counted and traced.
#pragma once

#include "cuda_backend/cpu/execute/paths.h"
#include "cuda_backend/cpu/execute/warp_state.h"

namespace wg::engine::cpu {

/// A bad access is reported and left out; a load then gives 0. Returns false, having done nothing, if the block must
/// first wait until it runs alone.
[[nodiscard]] bool execute_access(const Op& op, LaneMask lanes, const Frame& frame, WarpState& warp, const Turn& turn);

/// What a lane can read from a generic address on; empty for a bad one. Memory must have been claimed.
[[nodiscard]] std::span<const std::byte> readable_at(std::uint64_t address, std::uint32_t lane, const Frame& frame,
                                                     WarpState& warp, const Turn& turn);

}  // namespace wg::engine::cpu
