// Saves device memory as a launch has left it, so that two builds of a program can be compared.
#pragma once

#include "cuda_backend/engine/input_checksum.h"

namespace wg {

/// Whether kDumpVariable names this launch.
[[nodiscard]] bool wants_dump(std::uint32_t launch);

/// Writes the files that kDumpVariable describes. Writes none if there is too much memory.
void dump_memory(const MemoryMap& memory, const ReadMemory& read);

}  // namespace wg
