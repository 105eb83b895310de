// The runtime's functions that allocate, free and describe memory.
#include "cuda_backend/cpu/runtime/allocations.h"
#include "cuda_backend/cpu/runtime/graphs/graph_memory.h"
#include "cuda_backend/cpu/runtime/serve.h"

namespace wg::engine::cpu {
namespace {

constexpr std::uint64_t kPitchBytes = 512;

bool is_on_host(MemoryKind kind) { return kind == MemoryKind::Pinned || kind == MemoryKind::Registered; }

/// Leaves null in `pointer` if it fails.
void allocate_to(void** pointer, Runtime& runtime, std::uint64_t bytes, MemoryKind kind, OwnMemory own = {},
                 Pitch pitch = {}) {
  required(pointer) = nullptr;
  if (own.pool == nullptr) runtime.context().captures.require_leave();
  *pointer = allocate(runtime, bytes, kind, pitch);
  if (*pointer != nullptr) runtime.context().own_memory[address_of(*pointer)] = own;
}

std::uint64_t pitch_for(std::uint64_t width) {
  return checked_size(1, width, kPitchBytes - 1) / kPitchBytes * kPitchBytes;
}

void allocate_from(cudaMemPool_t handle, void** pointer, Runtime& runtime, std::uint64_t bytes, cudaStream_t stream) {
  const StreamKey key = runtime.key_of(stream);
  MemoryPool& pool = runtime.context().pools.at(handle);
  if (bytes > 0 && runtime.context().captures.taking_work_of(key) != nullptr) {
    require(pointer != nullptr);
    const MemoryWork work = allocation_work(runtime, bytes);
    *pointer = pointer_to(*work.base);
    return submit(runtime, stream, work);
  }
  require(bytes <= pool.limit_bytes - pool.used_bytes, cudaErrorMemoryAllocation);
  allocate_to(pointer, runtime, bytes, MemoryKind::Device, {.pool = handle});
  pool.used_bytes += bytes;
  for (const cudaMemPoolAttr mark : {cudaMemPoolAttrUsedMemHigh, cudaMemPoolAttrReservedMemHigh}) {
    pool.attributes[mark] = std::max(pool.attributes[mark], pool.used_bytes);
  }
}

/// `pointer` must be the start of something of one of those kinds that the program owns.
void release_own(Runtime& runtime, const void* pointer, std::initializer_list<MemoryKind> kinds,
                 std::optional<StreamKey> stream = {}) {
  ApiCall::subject().freed = address_of(pointer);
  Context& context = runtime.context();
  if (context.graph_memory.contains(address_of(pointer)) && *kinds.begin() == MemoryKind::Device) {
    require(context.graph_memory.at(address_of(pointer)).is_in_use);
    if (!stream) runtime.host().waited_for_all();
    note_in_use(runtime, address_of(pointer), false);
    return release_graph_memory(runtime);
  }
  const auto own = context.own_memory.find(address_of(pointer));
  require(own != context.own_memory.end());
  const Region& region = *runtime.memory().find(own->first);
  require(std::ranges::find(kinds, region.kind) != kinds.end());
  if (MemoryPool* pool = context.pools.find(own->second.pool)) pool->used_bytes -= region.bytes;
  context.own_memory.erase(own);
  runtime.host().freed(region.base, stream);
  release(runtime, region);
}

const Region& host_region(Runtime& runtime, const void* pointer) {
  const Region* region = runtime.memory().find(address_of(pointer));
  require(region != nullptr && is_on_host(region->kind));
  return *region;
}

/// Managed memory has one home here, so calls that would move it only check their arguments.
void require_managed(Runtime& runtime, const void* pointer, std::uint64_t bytes) {
  const Region* region = runtime.memory().find(address_of(pointer));
  require(region != nullptr && region->kind == MemoryKind::Managed && region->holds(address_of(pointer), bytes));
}

void require_location(cudaMemLocation location) {
  require(location.type >= cudaMemLocationTypeDevice && location.type <= cudaMemLocationTypeHostNumaCurrent);
  if (location.type == cudaMemLocationTypeDevice) require_device(location.id);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

cudaError_t cudaMalloc(void** pointer, size_t bytes) {
  return serve(Needs::Context, [&](Runtime& runtime) { allocate_to(pointer, runtime, bytes, MemoryKind::Device); });
}

cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
  return serve(Needs::Context, [&](Runtime& runtime) {
    required(pitch) = pitch_for(width);
    allocate_to(pointer, runtime, checked_size(*pitch, height), MemoryKind::Device, {}, {*pitch, width});
  });
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* pitched, cudaExtent extent) {
  return serve(Needs::Context, [&](Runtime& runtime) {
    required(pitched) = {nullptr, pitch_for(extent.width), extent.width, extent.height};
    allocate_to(&pitched->ptr, runtime, checked_size(pitched->pitch, checked_size(extent.height, extent.depth)),
                MemoryKind::Device, {}, {pitched->pitch, extent.width, extent.height});
  });
}

cudaError_t cudaMallocManaged(void** pointer, size_t bytes, unsigned flags) {
  return serve(Needs::Context, [&](Runtime& runtime) {
    require(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost);
    allocate_to(pointer, runtime, bytes, MemoryKind::Managed);
  });
}

cudaError_t cudaFree(void* pointer) {
  return serve(pointer != nullptr ? Needs::Idle : Needs::Wait, [&](Runtime& runtime) {
    if (pointer != nullptr) release_own(runtime, pointer, {MemoryKind::Device, MemoryKind::Managed});
  });
}

cudaError_t cudaMallocAsync(void** pointer, size_t bytes, cudaStream_t stream) {
  return serve(Needs::Context, [&](Runtime& runtime) {
    allocate_from(runtime.context().current_pool, pointer, runtime, bytes, stream);
  });
}

cudaError_t cudaMallocFromPoolAsync(void** pointer, size_t bytes, cudaMemPool_t pool, cudaStream_t stream) {
  return serve(Needs::Context, [&](Runtime& runtime) { allocate_from(pool, pointer, runtime, bytes, stream); });
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t stream) {
  return serve(Needs::Context, [&](Runtime& runtime) {
    const StreamKey key = runtime.key_of(stream);
    if (pointer == nullptr) return;
    if (runtime.context().captures.taking_work_of(key) != nullptr)
      return submit(runtime, stream, freeing_work(runtime, pointer));
    release_own(runtime, pointer, {MemoryKind::Device}, key);
  });
}

cudaError_t cudaHostAlloc(void** pointer, size_t bytes, unsigned flags) {
  return serve(Needs::Context, [&](Runtime& runtime) {
    require_flags(flags, cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined);
    allocate_to(pointer, runtime, bytes, MemoryKind::Pinned, {.host_flags = flags});
  });
}

cudaError_t cudaMallocHost(void** pointer, size_t bytes) {
  return serve(Needs::Context, [&](Runtime& runtime) { allocate_to(pointer, runtime, bytes, MemoryKind::Pinned); });
}

cudaError_t cudaFreeHost(void* pointer) {
  return serve(Needs::Idle, [&](Runtime& runtime) {
    if (pointer != nullptr) release_own(runtime, pointer, {MemoryKind::Pinned});
  });
}

cudaError_t cudaHostRegister(void* pointer, size_t bytes, unsigned flags) {
  return serve(Needs::Context, [&](Runtime& runtime) {
    require_flags(
        flags, cudaHostRegisterPortable | cudaHostRegisterMapped | cudaHostRegisterIoMemory | cudaHostRegisterReadOnly);
    require((flags & cudaHostRegisterReadOnly) == 0, cudaErrorNotSupported);
    DeviceMemory& memory = runtime.memory();
    const std::uint64_t start = address_of(pointer);
    require(start != 0 && checked_size(1, start, bytes) > start && !memory.is_among_device_memory(start));
    const Region* taken = memory.find(start);
    require(taken == nullptr || taken->kind == MemoryKind::Registered);
    require(memory.register_host(pointer, bytes) != nullptr, cudaErrorHostMemoryAlreadyRegistered);
    runtime.context().own_memory[start] = {.host_flags = flags};
    runtime.host().allocated(start, bytes, ArrayHome::Registered);
  });
}

cudaError_t cudaHostUnregister(void* pointer) {
  return serve(Needs::Idle, [&](Runtime& runtime) {
    require(pointer != nullptr);
    require(runtime.memory().find(address_of(pointer)) != nullptr, cudaErrorHostMemoryNotRegistered);
    release_own(runtime, pointer, {MemoryKind::Registered});
  });
}

cudaError_t cudaHostGetDevicePointer(void** on_device, void* on_host, unsigned flags) {
  return serve(Needs::Context, [&](Runtime& runtime) {
    require_flags(flags, 0);
    host_region(runtime, on_host);
    required(on_device) = on_host;
  });
}

cudaError_t cudaHostGetFlags(unsigned* flags, void* pointer) {
  return serve(Needs::Context, [&](Runtime& runtime) {
    required(flags) =
        runtime.context().own_memory.at(host_region(runtime, pointer).base).host_flags | cudaHostAllocMapped;
  });
}

cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t bytes, cudaMemLocation location, unsigned flags,
                                 cudaStream_t stream) {
  return serve(Needs::Context, [&](Runtime& runtime) {
    runtime.context().stream(stream);
    require_flags(flags, 0);
    require_location(location);
    require_managed(runtime, pointer, bytes);
  });
}

cudaError_t cudaMemAdvise(const void* pointer, size_t bytes, cudaMemoryAdvise advice, cudaMemLocation location) {
  return serve(Needs::Context, [&](Runtime& runtime) {
    require(advice >= cudaMemAdviseSetReadMostly && advice <= cudaMemAdviseUnsetAccessedBy);
    if (advice == cudaMemAdviseSetPreferredLocation || advice >= cudaMemAdviseSetAccessedBy) require_location(location);
    require_managed(runtime, pointer, bytes);
  });
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void* pointer, size_t bytes, unsigned flags) {
  return serve(Needs::Context, [&](Runtime& runtime) {
    runtime.context().stream(stream);
    require(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost || flags == cudaMemAttachSingle);
    require_managed(runtime, pointer, bytes);
  });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  return serve(Needs::Device, [&](Runtime& runtime) {
    void* same = const_cast<void*>(pointer);
    const Region* region = runtime.memory().find(address_of(pointer));
    if (region == nullptr) {
      required(attributes) = {cudaMemoryTypeUnregistered, cudaInvalidDeviceId, nullptr, same};
    } else if (is_on_host(region->kind)) {
      required(attributes) = {cudaMemoryTypeHost, 0, same, same};
    } else if (region->kind == MemoryKind::Managed) {
      required(attributes) = {cudaMemoryTypeManaged, 0, same, same};
    } else {
      required(attributes) = {cudaMemoryTypeDevice, 0, same, nullptr};
    }
  });
}

cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
  return serve(Needs::Context, [&](Runtime& runtime) {
    if (free != nullptr) *free = runtime.memory().free_bytes();
    if (total != nullptr) *total = runtime.memory().capacity_bytes();
  });
}

cudaError_t cudaGetSymbolAddress(void** pointer, const void* symbol) {
  return serve(Needs::Context,
               [&](Runtime& runtime) { required(pointer) = pointer_to(runtime.variable(symbol).base); });
}

cudaError_t cudaGetSymbolSize(size_t* bytes, const void* symbol) {
  return serve(Needs::Context, [&](Runtime& runtime) { required(bytes) = runtime.variable(symbol).bytes; });
}

WG_PER_THREAD(cudaMallocAsync, _ptsz);
WG_PER_THREAD(cudaMallocFromPoolAsync, _ptsz);
WG_PER_THREAD(cudaFreeAsync, _ptsz);
WG_PER_THREAD(cudaMemPrefetchAsync, _ptsz);
WG_PER_THREAD(cudaStreamAttachMemAsync, _ptsz);

}  // extern "C"
// NOLINTEND(readability-identifier-naming)

}  // namespace wg::engine::cpu
