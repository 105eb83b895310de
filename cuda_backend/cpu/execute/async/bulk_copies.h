// Bulk and tensor copies: checked, carried out, counted and traced.
#pragma once

#include "cuda_backend/cpu/execute/paths.h"
#include "cuda_backend/cpu/execute/warp_state.h"

namespace wg::engine::cpu {

/// A bad copy is reported and left out, though its barrier still gets its count. Returns false, having done nothing, if
/// the block must first wait until it runs alone. Throws BlockFailure.
[[nodiscard]] bool execute_bulk_copy(const Op& op, LaneMask lanes, const Frame& frame, WarpState& warp,
                                     const Turn& turn);

}  // namespace wg::engine::cpu
