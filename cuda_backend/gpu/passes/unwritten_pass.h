// The pass that finds reads of global memory that nothing has written.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "cuda_backend/engine/memory/unwritten_memory.h"
#include "cuda_backend/gpu/passes/access_guard.h"

namespace wg::engine::gpu {

/// Whether a kernel that reads `inputs` needs the pass.
[[nodiscard]] bool reads_unwritten(std::span<const Allocation> inputs, const UnwrittenMemory& unwritten);

/// Repeats the count pass with a mark for each byte that has been written. Empty if the marks do not fit on the GPU, or
/// the pass runs out of time.
[[nodiscard]] std::optional<std::vector<SiteFault>> run_unwritten_pass(KernelRunner& runner, AccessGuard& guard,
                                                                       const MemoryMap& memory,
                                                                       const UnwrittenMemory& unwritten,
                                                                       std::uint32_t sm_count);

}  // namespace wg::engine::gpu
