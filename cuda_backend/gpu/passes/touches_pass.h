// The pass that finds which bytes of global memory a launch reads, or writes.
#pragma once

#include <map>
#include <span>

#include "cuda_backend/engine/memory/byte_ranges.h"
#include "cuda_backend/gpu/passes/access_guard.h"

namespace wg::engine::gpu {

/// Repeats the count pass with marks, and returns those of `arrays` by their bases. Empty if the marks do not fit on
/// the GPU, or the pass runs out of time.
[[nodiscard]] std::map<std::uint64_t, ByteRanges> run_touches_pass(KernelRunner& runner, AccessGuard& guard,
                                                                   const MemoryMap& memory,
                                                                   std::span<const Allocation> arrays,
                                                                   probes::MarkUse use, std::uint32_t sm_count);

}  // namespace wg::engine::gpu
