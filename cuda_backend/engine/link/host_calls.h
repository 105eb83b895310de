// Describes the host's allocations, copies and fills.
#pragma once

#include <driver_types.h>

#include <optional>

#include "cuda_backend/engine/memory/memory_map.h"

namespace wg::engine {

/// `address` is in the allocation that the call is about.
[[nodiscard]] HostCall host_call(const MemoryMap& memory, HostCallKind kind, std::uint64_t address,
                                 std::uint64_t bytes);

/// With cudaMemcpyDefault the addresses tell the direction. Empty for a copy within the host's memory.
[[nodiscard]] std::optional<HostCall> copy_call(const MemoryMap& memory, std::uint64_t to, std::uint64_t from,
                                                std::uint64_t bytes, cudaMemcpyKind kind);

}  // namespace wg::engine
