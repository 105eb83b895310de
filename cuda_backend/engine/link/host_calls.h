// Describes the host's allocations, copies and fills.
#pragma once

#include <driver_types.h>

#include <optional>

#include "cuda_backend/engine/memory/memory_map.h"

namespace wg::engine {

/// `address` is in the allocation that the call is about. `span` reaches from there past the last byte that a copy or
/// fill touches, and is 0 if that is not known.
[[nodiscard]] HostCall host_call(const MemoryMap& memory, HostCallKind kind, std::uint64_t address, std::uint64_t bytes,
                                 std::uint64_t span = 0);

/// Each is as the span of a host_call().
struct CopySpans {
  std::uint64_t to = 0;
  std::uint64_t from = 0;
};

/// With cudaMemcpyDefault the addresses tell the direction. Empty for a copy within the host's memory.
[[nodiscard]] std::optional<HostCall> copy_call(const MemoryMap& memory, std::uint64_t to, std::uint64_t from,
                                                std::uint64_t bytes, cudaMemcpyKind kind, CopySpans spans = {});

}  // namespace wg::engine
