#include "cuda_backend/cpu/runtime/allocations.h"

#include <fmt/format.h>

namespace wg::engine::cpu {

void* allocate(Runtime& runtime, std::uint64_t bytes, MemoryKind kind, Pitch pitch) {
  if (bytes == 0) return nullptr;
  ApiCall::subject().wanted_bytes = bytes;
  DeviceMemory& memory = runtime.memory();
  const Region* region = memory.allocate(bytes, kind);
  if (region == nullptr && kind != MemoryKind::Pinned && bytes <= memory.free_bytes()) {
    runtime.warn_once(
        fmt::format("An allocation failed that would fit on {}: the simulated GPU's memory is this "
                    "computer's, which has no room for it.",
                    runtime.profile().name));
  }
  require(region != nullptr, cudaErrorMemoryAllocation);
  memory.note_pitch(region->base, pitch);
  const ArrayHome home = kind == MemoryKind::Pinned    ? ArrayHome::Pinned
                         : kind == MemoryKind::Managed ? ArrayHome::Managed
                                                       : ArrayHome::Device;
  runtime.host().allocated(region->base, bytes, home, pitch);
  return pointer_to(region->base);
}

void release(Runtime& runtime, const Region& region) {
  runtime.in_stream({StreamKey::Kind::Last}, [&runtime, &region] { runtime.memory().release(region); });
}

}  // namespace wg::engine::cpu
