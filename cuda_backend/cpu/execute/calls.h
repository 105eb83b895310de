// Calls and returns.
#pragma once

#include "cuda_backend/cpu/execute/paths.h"
#include "cuda_backend/cpu/execute/warp_state.h"

namespace wg::engine::cpu {

/// Takes the lanes of `caller` that call the same routine as its first out of it, and returns their path there.
[[nodiscard]] Path enter_routine(const Op& op, Path& caller, WarpState& warp, const Turn& turn);

/// Moves the path to the op after its call.
void leave_routine(Path& path, WarpState& warp, const Program& program);

/// printf, a failed assert, malloc, free or the CUDA runtime. Memory must have been claimed.
void call_library(const Op& op, const Path& path, WarpState& warp, const Turn& turn);

}  // namespace wg::engine::cpu
