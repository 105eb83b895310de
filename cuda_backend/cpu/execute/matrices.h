// What a warp does with its registers at an instruction of the tensor cores.
#pragma once

#include "cuda_backend/cpu/execute/warp_state.h"

namespace wg::engine::cpu {

/// It takes all 32 lanes' registers, whichever `lanes` have come.
void execute_matrix(const Op& op, LaneMask lanes, WarpState& warp, const Turn& turn);

}  // namespace wg::engine::cpu
