// Stand-ins for the runtime's functions that allocate and free memory. The engine is not told of pinned host memory:
// it asks the driver about that once a kernel uses it, so that staging buffers are never saved for nothing.
#include <cuda_runtime_api.h>

#include <climits>

#include "cuda_backend/hook/hook.h"

namespace {

using wg::engine::ApiCall;
using wg::engine::ArrayHome;
using wg::engine::hook::address_of;
using wg::engine::hook::api_call;
using wg::engine::hook::Hook;
using wg::engine::hook::with_hook;

template <class Real, class Note>
cudaError_t allocating(std::size_t bytes, Real real, Note note, const char* name = __builtin_FUNCTION()) {
  return api_call(name, [&] {
    ApiCall::subject().wanted_bytes = bytes;
    const cudaError_t result = real();
    if (result == cudaSuccess) with_hook(note);
    return result;
  });
}

/// Memory that is allocated in a capture belongs to the graph, and exists only once that has run.
void allocated_in(Hook& hook, cudaStream_t stream, const void* pointer, std::size_t bytes) {
  cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
  if (stream != nullptr) cudaStreamIsCapturing(stream, &capture);
  if (capture == cudaStreamCaptureStatusNone) hook.engine().note_allocated(address_of(pointer), bytes, false);
}

/// `stream` is null for a call that has none.
template <class Real>
cudaError_t freeing(void* pointer, bool is_on_host, cudaStream_t stream, Real real,
                    const char* name = __builtin_FUNCTION()) {
  return api_call(name, [&] {
    ApiCall::subject().freed = address_of(pointer);
    // Once it is free, another thread may be given the same address. So the engine hears of it first, and the watch
    // is told which allocation is meant.
    std::uint32_t maker = 0;
    with_hook([&](Hook& hook) {
      maker = hook.host().maker_of(address_of(pointer));
      if (hook.has_engine() && !is_on_host) hook.engine().note_freed(address_of(pointer));
    });
    const cudaError_t result = wg::engine::hook::blocking(real);
    if (result != cudaSuccess || pointer == nullptr) return result;
    with_hook([&](Hook& hook) {
      const std::uint64_t base = hook.host().maker_of(address_of(pointer)) == maker ? address_of(pointer) : 0;
      hook.host().freed(base, stream != nullptr ? std::optional(hook.engine().key_of(stream)) : std::nullopt);
    });
    return result;
  });
}

/// The runtime's handle of an array is the driver's.
CUarray handle_of(cudaArray_t array) { return reinterpret_cast<CUarray>(array); }

void array_allocated(Hook& hook, cudaArray_t array, const cudaChannelFormatDesc& texel, cudaExtent extent,
                     unsigned int flags) {
  if ((flags & cudaArraySurfaceLoadStore) == 0) return;
  hook.engine().surface_arrays().extents[handle_of(array)] = {
      hook.engine().driver().current_device(), extent.width * (texel.x + texel.y + texel.z + texel.w) / CHAR_BIT,
      std::max<std::size_t>(extent.height, 1), std::max<std::size_t>(extent.depth, 1)};
}

void surface_created(Hook& hook, cudaArray_t array) {
  wg::engine::gpu::SurfaceArrays& arrays = hook.engine().surface_arrays();
  if (!arrays.extents.contains(handle_of(array))) arrays.is_complete = false;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, bugprone-macro-parentheses)
extern "C" {

/// `note` is as in WG_NOTED.
#define WG_ALLOCATING(name, parameters, arguments, bytes, note)                                   \
  cudaError_t name parameters {                                                                   \
    return allocating(bytes, [&] { return WG_REAL(name) arguments; }, [&](Hook& hook) { note; }); \
  }

WG_ALLOCATING(cudaMalloc, (void** pointer, size_t bytes), (pointer, bytes), bytes,
              hook.engine().note_allocated(address_of(*pointer), bytes, false))
WG_ALLOCATING(cudaMallocManaged, (void** pointer, size_t bytes, unsigned int flags), (pointer, bytes, flags), bytes,
              hook.engine().note_allocated(address_of(*pointer), bytes, true))
WG_ALLOCATING(cudaMallocPitch, (void** pointer, size_t* pitch, size_t width, size_t height),
              (pointer, pitch, width, height), (width * height),
              hook.engine().note_allocated(address_of(*pointer), *pitch* height, false, {*pitch, width, 0}))
WG_ALLOCATING(cudaMalloc3D, (cudaPitchedPtr * pitched, cudaExtent extent), (pitched, extent),
              (extent.width * extent.height * extent.depth),
              hook.engine().note_allocated(address_of(pitched->ptr), pitched->pitch* extent.height* extent.depth, false,
                                           {pitched->pitch, extent.width, extent.height}))
WG_ALLOCATING(cudaMallocHost, (void** pointer, size_t bytes), (pointer, bytes), bytes,
              hook.host().allocated(address_of(*pointer), bytes, ArrayHome::Pinned))
WG_ALLOCATING(cudaHostAlloc, (void** pointer, size_t bytes, unsigned int flags), (pointer, bytes, flags), bytes,
              hook.host().allocated(address_of(*pointer), bytes, ArrayHome::Pinned))
WG_ALLOCATING(cudaHostRegister, (void* pointer, size_t bytes, unsigned int flags), (pointer, bytes, flags), bytes,
              hook.host().allocated(address_of(pointer), bytes, ArrayHome::Registered))

cudaError_t cudaFree(void* pointer) {
  return freeing(pointer, false, nullptr, [&] { return WG_REAL(cudaFree)(pointer); });
}

cudaError_t cudaFreeHost(void* pointer) {
  return freeing(pointer, true, nullptr, [&] { return WG_REAL(cudaFreeHost)(pointer); });
}

cudaError_t cudaHostUnregister(void* pointer) {
  return freeing(pointer, true, nullptr, [&] { return WG_REAL(cudaHostUnregister)(pointer); });
}

WG_NOTED(cudaMallocArray,
         (cudaArray_t * array, const cudaChannelFormatDesc* texel, size_t width, size_t height, unsigned int flags),
         (array, texel, width, height, flags), array_allocated(hook, *array, *texel, {width, height, 1}, flags))
WG_NOTED(cudaMalloc3DArray,
         (cudaArray_t * array, const cudaChannelFormatDesc* texel, cudaExtent extent, unsigned int flags),
         (array, texel, extent, flags), array_allocated(hook, *array, *texel, extent, flags))
WG_NOTED(cudaFreeArray, (cudaArray_t array), (array), hook.engine().surface_arrays().extents.erase(handle_of(array));
         hook.host().waited_for_all())
WG_NOTED(cudaCreateSurfaceObject, (cudaSurfaceObject_t * surface, const cudaResourceDesc* resource),
         (surface, resource), surface_created(hook, resource->res.array.array))

cudaError_t cudaDeviceReset() {
  return api_call(__func__, [] {
    return wg::engine::hook::between_launches([] {
      with_hook([](Hook& hook) {
        if (hook.has_engine()) hook.forget_context();
      });
      return WG_REAL(cudaDeviceReset)();
    });
  });
}

#define WG_STREAM_FUNCTIONS(suffix, or_default)                                                     \
  WG_ALLOCATING(cudaMallocAsync##suffix, (void** pointer, size_t bytes, cudaStream_t stream),       \
                (pointer, bytes, stream), bytes, allocated_in(hook, stream, *pointer, bytes))       \
  WG_ALLOCATING(cudaMallocFromPoolAsync##suffix,                                                    \
                (void** pointer, size_t bytes, cudaMemPool_t pool, cudaStream_t stream),            \
                (pointer, bytes, pool, stream), bytes, allocated_in(hook, stream, *pointer, bytes)) \
  cudaError_t cudaFreeAsync##suffix(void* pointer, cudaStream_t stream) {                           \
    return freeing(pointer, false, or_default(stream),                                              \
                   [&] { return WG_REAL(cudaFreeAsync##suffix)(pointer, stream); });                \
  }

WG_STREAM_FUNCTIONS(, wg::engine::hook::or_legacy)
WG_STREAM_FUNCTIONS(_ptsz, wg::engine::hook::or_per_thread)

}  // extern "C"
// NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses)
