// A kernel's calls to the CUDA runtime.
#pragma once

#include "cuda_backend/cpu/execute/paths.h"
#include "cuda_backend/cpu/execute/warp_state.h"

namespace wg::engine::cpu {

/// Makes the call for the first of `lanes`, and returns its result. Memory must have been claimed.
[[nodiscard]] std::uint64_t call_runtime(const CallSite& call, LaneMask lanes, const Path& path, WarpState& warp,
                                         const Turn& turn);

}  // namespace wg::engine::cpu
