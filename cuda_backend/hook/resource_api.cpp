// Stand-ins for the runtime's functions that allocate device memory or time events. Pinned host memory is not here:
// the engine asks the driver about it once a kernel uses it, so that staging buffers are never saved for nothing.
#include <cuda_runtime_api.h>

#include <climits>

#include "cuda_backend/hook/call_origin.h"
#include "cuda_backend/hook/hook.h"

namespace {

using wg::engine::CallOrigin;
using wg::engine::hook::between_launches;
using wg::engine::hook::Hook;
using wg::engine::hook::origin_of_call;
using wg::engine::hook::with_hook;

cudaError_t allocated(CallOrigin origin, cudaError_t result, void* const* pointer, std::size_t bytes,
                      bool managed = false) {
  if (result != cudaSuccess) return result;
  with_hook([&](Hook& hook) {
    hook.engine().note_allocated(origin, reinterpret_cast<std::uint64_t>(*pointer), bytes, managed);
  });
  return result;
}

void rows_allocated(CallOrigin origin, const void* pointer, wg::engine::Pitch pitch, std::size_t rows) {
  with_hook([&](Hook& hook) {
    hook.engine().note_allocated(origin, reinterpret_cast<std::uint64_t>(pointer), pitch.row_bytes * rows, false,
                                 pitch);
  });
}

/// Memory that is allocated in a capture belongs to the graph, and exists only once that has run.
cudaError_t allocated_in(CallOrigin origin, cudaStream_t stream, cudaError_t result, void* const* pointer,
                         std::size_t bytes) {
  cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
  if (result == cudaSuccess && stream != nullptr) cudaStreamIsCapturing(stream, &capture);
  return capture == cudaStreamCaptureStatusNone ? allocated(origin, result, pointer, bytes) : result;
}

template <class Real, class Note>
cudaError_t releasing(Real real, Note note) {
  return between_launches([&] {
    with_hook([&](Hook& hook) {
      if (hook.has_engine()) note(hook);
    });
    return real();
  });
}

template <class Real>
cudaError_t freeing(void* pointer, Real real) {
  with_hook([&](Hook& hook) {
    if (hook.has_engine()) hook.engine().note_freed(reinterpret_cast<std::uint64_t>(pointer));
  });
  return wg::engine::hook::blocking(real);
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

cudaError_t cudaMalloc(void** pointer, size_t bytes) {
  const CallOrigin origin = origin_of_call();
  return allocated(origin, WG_REAL(cudaMalloc)(pointer, bytes), pointer, bytes);
}

cudaError_t cudaMallocManaged(void** pointer, size_t bytes, unsigned int flags) {
  const CallOrigin origin = origin_of_call();
  return allocated(origin, WG_REAL(cudaMallocManaged)(pointer, bytes, flags), pointer, bytes, true);
}

cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
  const CallOrigin origin = origin_of_call();
  const cudaError_t result = WG_REAL(cudaMallocPitch)(pointer, pitch, width, height);
  if (result == cudaSuccess) rows_allocated(origin, *pointer, {*pitch, width, 0}, height);
  return result;
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* pitched, cudaExtent extent) {
  const CallOrigin origin = origin_of_call();
  const cudaError_t result = WG_REAL(cudaMalloc3D)(pitched, extent);
  if (result == cudaSuccess)
    rows_allocated(origin, pitched->ptr, {pitched->pitch, extent.width, extent.height}, extent.height * extent.depth);
  return result;
}

cudaError_t cudaFree(void* pointer) {
  return freeing(pointer, [&] { return WG_REAL(cudaFree)(pointer); });
}

WG_NOTED(cudaMallocArray,
         (cudaArray_t * array, const cudaChannelFormatDesc* texel, size_t width, size_t height, unsigned int flags),
         (array, texel, width, height, flags), array_allocated(hook, *array, *texel, {width, height, 1}, flags))
WG_NOTED(cudaMalloc3DArray,
         (cudaArray_t * array, const cudaChannelFormatDesc* texel, cudaExtent extent, unsigned int flags),
         (array, texel, extent, flags), array_allocated(hook, *array, *texel, extent, flags))
WG_NOTED(cudaFreeArray, (cudaArray_t array), (array), hook.engine().surface_arrays().extents.erase(handle_of(array)))
WG_NOTED(cudaCreateSurfaceObject, (cudaSurfaceObject_t * surface, const cudaResourceDesc* resource),
         (surface, resource), surface_created(hook, resource->res.array.array))

cudaError_t cudaDeviceReset() {
  return releasing([] { return WG_REAL(cudaDeviceReset)(); }, [](Hook& hook) { hook.forget_context(); });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return releasing([&] { return WG_REAL(cudaEventDestroy)(event); },
                   [&](Hook& hook) { hook.engine().note_event_destroyed(event); });
}

cudaError_t cudaEventElapsedTime(float* ms, cudaEvent_t start, cudaEvent_t end) {
  const cudaError_t result = WG_REAL(cudaEventElapsedTime)(ms, start, end);
  if (result == cudaSuccess) with_hook([&](Hook& hook) { *ms = hook.engine().elapsed_ms(start, end).value_or(*ms); });
  return result;
}

#define WG_STREAM_FUNCTIONS(suffix)                                                                                    \
  cudaError_t cudaMallocAsync##suffix(void** pointer, size_t bytes, cudaStream_t stream) {                             \
    const CallOrigin origin = origin_of_call();                                                                        \
    return allocated_in(origin, stream, WG_REAL(cudaMallocAsync##suffix)(pointer, bytes, stream), pointer, bytes);     \
  }                                                                                                                    \
  cudaError_t cudaMallocFromPoolAsync##suffix(void** pointer, size_t bytes, cudaMemPool_t pool, cudaStream_t stream) { \
    const CallOrigin origin = origin_of_call();                                                                        \
    return allocated_in(origin, stream, WG_REAL(cudaMallocFromPoolAsync##suffix)(pointer, bytes, pool, stream),        \
                        pointer, bytes);                                                                               \
  }                                                                                                                    \
  cudaError_t cudaFreeAsync##suffix(void* pointer, cudaStream_t stream) {                                              \
    return freeing(pointer, [&] { return WG_REAL(cudaFreeAsync##suffix)(pointer, stream); });                          \
  }                                                                                                                    \
  WG_NOTED(cudaEventRecord##suffix, (cudaEvent_t event, cudaStream_t stream), (event, stream),                         \
           hook.engine().note_event_recorded(event))                                                                   \
  WG_NOTED(cudaEventRecordWithFlags##suffix, (cudaEvent_t event, cudaStream_t stream, unsigned int flags),             \
           (event, stream, flags), hook.engine().note_event_recorded(event))

WG_STREAM_FUNCTIONS()
WG_STREAM_FUNCTIONS(_ptsz)

}  // extern "C"
// NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses)
