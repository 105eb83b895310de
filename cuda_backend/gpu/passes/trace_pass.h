// The trace pass: every event of some blocks, lane by lane.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "cuda_backend/gpu/passes/access_guard.h"

namespace wg::engine::gpu {

struct TraceRequest {
  /// Sorted, and not empty.
  std::span<const std::uint64_t> blocks;
  /// The most events that are kept of one warp.
  std::uint32_t cap = 0;
  /// With those of a count pass, the traces hold only what the checks of races and barriers need.
  std::span<const probes::RegionUse> known_uses;
  /// If not, the whole grid runs, since the traced blocks may depend on the others.
  bool runs_traced_only = false;
  /// Whether many launches will be traced so, and a larger buffer is worth keeping.
  bool is_frequent = false;
};

/// `control` has what a twin needs besides. The traces' launch is the caller's to fill in.
[[nodiscard]] std::vector<BlockTrace> run_trace_pass(KernelRunner& runner, AccessGuard& guard,
                                                     const TraceRequest& request, probes::Control control = {});

}  // namespace wg::engine::gpu
