#include "cuda_backend/engine/link/host_calls.h"

namespace wg::engine {

HostCall host_call(const MemoryMap& memory, HostCallKind kind, std::uint64_t address, std::uint64_t bytes,
                   std::uint64_t span) {
  HostCall call{.kind = kind, .bytes = bytes};
  if (const Allocation* allocation = memory.find(address)) {
    call.base = allocation->base;
    call.offset = address - allocation->base;
    call.span = span;
    if (allocation->variable != nullptr) call.name = allocation->variable->name;
  }
  return call;
}

std::optional<HostCall> copy_call(const MemoryMap& memory, std::uint64_t to, std::uint64_t from, std::uint64_t bytes,
                                  cudaMemcpyKind kind, CopySpans spans) {
  const auto is_on_device = [&](std::uint64_t address, cudaMemcpyKind with_host) {
    return kind == cudaMemcpyDefault ? memory.find(address) != nullptr
                                     : kind == with_host || kind == cudaMemcpyDeviceToDevice;
  };
  const bool from_device = is_on_device(from, cudaMemcpyDeviceToHost);
  if (!is_on_device(to, cudaMemcpyHostToDevice)) {
    if (!from_device) return std::nullopt;
    return host_call(memory, HostCallKind::CopyToHost, from, bytes, spans.from);
  }
  HostCall call =
      host_call(memory, from_device ? HostCallKind::CopyOnDevice : HostCallKind::CopyToDevice, to, bytes, spans.to);
  if (const Allocation* source = from_device ? memory.find(from) : nullptr) call.source_base = source->base;
  return call;
}

}  // namespace wg::engine
