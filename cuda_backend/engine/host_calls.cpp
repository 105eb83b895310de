#include "cuda_backend/engine/host_calls.h"

namespace wg {

HostCall host_call(const MemoryMap& memory, HostCallKind kind, std::uint64_t address, std::uint64_t bytes) {
  HostCall call{.kind = kind, .bytes = bytes};
  if (const Allocation* allocation = memory.find(address)) {
    call.base = allocation->base;
    if (allocation->variable != nullptr) call.name = allocation->variable->name;
  }
  return call;
}

std::optional<HostCall> copy_call(const MemoryMap& memory, std::uint64_t to, std::uint64_t from, std::uint64_t bytes,
                                  std::optional<HostCallKind> direction) {
  if (!direction) {
    const bool from_device = memory.find(from) != nullptr;
    if (memory.find(to) != nullptr) {
      direction = from_device ? HostCallKind::CopyOnDevice : HostCallKind::CopyToDevice;
    } else if (from_device) {
      direction = HostCallKind::CopyToHost;
    } else {
      return std::nullopt;
    }
  }
  return host_call(memory, *direction, direction == HostCallKind::CopyToHost ? from : to, bytes);
}

}  // namespace wg
