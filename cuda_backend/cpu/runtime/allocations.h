// Makes and frees the program's memory, and tells the HostWatch.
#pragma once

#include "cuda_backend/cpu/runtime/runtime.h"

namespace wg::engine::cpu {

/// Null for no bytes. Fails the call if there is no room.
[[nodiscard]] void* allocate(Runtime& runtime, std::uint64_t bytes, MemoryKind kind, Pitch pitch = {});

/// The memory goes once all work so far is over. With no `stream` the call has waited for that.
void release(Runtime& runtime, const Region& region, std::optional<StreamKey> stream);

}  // namespace wg::engine::cpu
