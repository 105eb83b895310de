// Memory that a graph's nodes allocate and free. Each launch must get the same address, so it is made with its node,
// and kept until no node has it and it is not in use.
#pragma once

#include "cuda_backend/cpu/runtime/runtime.h"

namespace wg::engine::cpu {

[[nodiscard]] MemoryWork allocation_work(Runtime& runtime, std::uint64_t bytes);
/// Fails the call unless such a node has made the memory.
[[nodiscard]] MemoryWork freeing_work(Runtime& runtime, const void* pointer);

/// A launch or the program has allocated or freed it.
void note_in_use(Runtime& runtime, std::uint64_t base, bool is_in_use);
/// Frees what need no longer be kept.
void release_graph_memory(Runtime& runtime);

}  // namespace wg::engine::cpu
