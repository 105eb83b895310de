// The trace pass: every event of a few blocks, lane by lane.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "cuda_backend/gpu/passes/access_guard.h"

namespace wg::engine::gpu {

/// Launches the whole grid, since the traced blocks may depend on the others. Takes 1 to probes::kMaxTracedBlocks
/// blocks, and keeps `cap` events of each warp. The traces' launch is the caller's to fill in.
/// With the `known_uses` of a count pass, the traces hold only what the checks of races and barriers need.
[[nodiscard]] std::vector<BlockTrace> run_trace_pass(KernelRunner& runner, AccessGuard& guard,
                                                     std::span<const std::uint64_t> blocks, std::uint32_t cap,
                                                     std::span<const probes::RegionUse> known_uses = {});

}  // namespace wg::engine::gpu
