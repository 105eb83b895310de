// Fetches from textures, and loads and stores of surfaces. As on a GPU, they are neither counted nor traced.
#pragma once

#include "cuda_backend/cpu/execute/warp_state.h"

namespace wg::engine::cpu {

/// Throws BlockFailure.
void execute_texel_access(const Op& op, LaneMask lanes, WarpState& warp, const Turn& turn);

}  // namespace wg::engine::cpu
