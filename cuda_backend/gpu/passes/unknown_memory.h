// Accesses to addresses that are in none of a launch's allocations: faults, or memory that the hook has not seen.
#pragma once

#include <span>

#include "cuda_backend/engine/findings/fault_findings.h"
#include "cuda_backend/engine/memory/memory_map.h"
#include "cuda_backend/gpu/driver/driver.h"

namespace wg::engine::gpu {

/// The memory that a kernel may rightly use although the driver knows nothing of it.
struct UnlistedMemory {
  bool has_device_heap = false;
  bool reaches_host_memory = false;
};

/// Adds the allocations that the faults turn out to lie in. Returns whether there were any.
bool discover_memory(std::span<const SiteFault> faults, MemoryMap& memory, const Driver& driver);

/// Throws std::runtime_error if a fault may be a rightful access to memory that cannot be saved.
void require_known_memory(std::span<const SiteFault> faults, const MemoryMap& memory, UnlistedMemory unlisted);

/// Tells accesses to freed memory, and to the host's, from other ones out of bounds.
void refine_problems(std::span<SiteFault> faults, const MemoryMap& memory);

}  // namespace wg::engine::gpu
