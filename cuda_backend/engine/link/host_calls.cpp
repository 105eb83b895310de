#include "cuda_backend/engine/link/host_calls.h"

namespace wg::engine {

HostCall host_call(const MemoryMap& memory, HostCallKind kind, std::uint64_t address, std::uint64_t bytes) {
  HostCall call{.kind = kind, .bytes = bytes};
  if (const Allocation* allocation = memory.find(address)) {
    call.base = allocation->base;
    if (allocation->variable != nullptr) call.name = allocation->variable->name;
  }
  return call;
}

std::optional<HostCall> copy_call(const MemoryMap& memory, std::uint64_t to, std::uint64_t from, std::uint64_t bytes,
                                  cudaMemcpyKind kind) {
  const auto is_on_device = [&](std::uint64_t address, cudaMemcpyKind with_host) {
    return kind == cudaMemcpyDefault ? memory.find(address) != nullptr
                                     : kind == with_host || kind == cudaMemcpyDeviceToDevice;
  };
  const bool from_device = is_on_device(from, cudaMemcpyDeviceToHost);
  if (is_on_device(to, cudaMemcpyHostToDevice))
    return host_call(memory, from_device ? HostCallKind::CopyOnDevice : HostCallKind::CopyToDevice, to, bytes);
  return from_device ? std::optional(host_call(memory, HostCallKind::CopyToHost, from, bytes)) : std::nullopt;
}

}  // namespace wg::engine
