// Makes and frees the program's memory.
#pragma once

#include "cuda_backend/cpu/runtime/runtime.h"

namespace wg::engine::cpu {

/// Tells the HostWatch. Null for no bytes. Fails the call if there is no room.
[[nodiscard]] void* allocate(Runtime& runtime, std::uint64_t bytes, MemoryKind kind, Pitch pitch = {});

/// The memory goes once all work so far is over. The HostWatch must have been told.
void release(Runtime& runtime, const Region& region);

}  // namespace wg::engine::cpu
