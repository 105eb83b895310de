// The schedule pass: where and when each block runs.
#pragma once

#include <cstdint>

#include "cuda_backend/gpu/replay/kernel_runner.h"

namespace wg::engine::gpu {

/// Only for a launch whose count pass was clean: this clone checks nothing. The event's launch is the caller's to fill
/// in.
[[nodiscard]] Schedule run_schedule_pass(KernelRunner& runner, std::uint32_t sm_count, std::uint64_t max_blocks);

}  // namespace wg::engine::gpu
