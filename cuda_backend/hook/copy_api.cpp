// Stand-ins for the runtime's functions that copy or fill memory. They tell the viewer, and wait while another thread
// is stopped at a launch: else they could read what a replay wrote, or have what they wrote undone.
#define CUDA_ENABLE_DEPRECATED
#include <cuda_runtime_api.h>

#include "cuda_backend/hook/call_origin.h"
#include "cuda_backend/hook/hook.h"

namespace {

using wg::HostCallKind;
using wg::engine::CallOrigin;
using wg::engine::gpu::Rows;
using wg::engine::hook::Hook;

std::uint64_t address_of(const void* pointer) { return reinterpret_cast<std::uint64_t>(pointer); }

void written(Hook& hook, const void* to, std::size_t bytes) { hook.engine().note_written(address_of(to), bytes); }

/// With the gaps between its rows.
void written(Hook& hook, const cudaPitchedPtr& to, const cudaPos& position, const cudaExtent& extent) {
  written(hook, to.ptr, to.pitch * ((position.z + extent.depth - 1) * to.ysize + position.y + extent.height));
}

/// The rows at one end of a copy or fill.
Rows rows_in(const void* first, std::size_t pitch = 0) { return {address_of(first), pitch}; }

Rows rows_in(const cudaPitchedPtr& memory, const cudaPos& position = {}) {
  return Rows{address_of(memory.ptr), memory.pitch, memory.ysize}.from(position);
}

void copied(Hook& hook, CallOrigin origin, const cudaMemcpy3DParms& copy) {
  // The extent of a CUDA array is in elements, whose size is not known here.
  if (copy.srcArray != nullptr || copy.dstArray != nullptr) return written(hook, copy.dstPtr, copy.dstPos, copy.extent);
  hook.engine().note_copied(origin, rows_in(copy.dstPtr, copy.dstPos), rows_in(copy.srcPtr, copy.srcPos), copy.extent,
                            copy.kind);
}

void copied_symbol(Hook& hook, CallOrigin origin, HostCallKind direction, const void* symbol, std::size_t bytes,
                   cudaMemcpyKind kind) {
  hook.engine().note_host_call(origin, kind == cudaMemcpyDeviceToDevice ? HostCallKind::CopyOnDevice : direction, 0,
                               bytes, hook.registry().variable_name(symbol));
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, bugprone-macro-parentheses)
/// Defines a stand-in for a call that may wait for the GPU. `note` is what to do with `hook` and the call's `origin`
/// once it has succeeded.
#define WG_TRANSFER(name, parameters, arguments, note)                                              \
  cudaError_t name parameters {                                                                     \
    [[maybe_unused]] const CallOrigin origin = wg::engine::hook::origin_of_call();                  \
    const cudaError_t result = wg::engine::hook::blocking([&] { return WG_REAL(name) arguments; }); \
    if (result == cudaSuccess) wg::engine::hook::with_hook([&](Hook& hook) { note; });              \
    return result;                                                                                  \
  }

/// The blocking and the asynchronous function, each for both kinds of default stream.
#define WG_COPY(name, parameters, arguments, note)                                                       \
  WG_TRANSFER(name, parameters, arguments, note)                                                         \
  WG_TRANSFER(name##_ptds, parameters, arguments, note)                                                  \
  WG_TRANSFER(name##Async, (WG_LIST parameters, cudaStream_t stream), (WG_LIST arguments, stream), note) \
  WG_TRANSFER(name##Async_ptsz, (WG_LIST parameters, cudaStream_t stream), (WG_LIST arguments, stream), note)

extern "C" {

WG_COPY(cudaMemcpy, (void* to, const void* from, size_t bytes, cudaMemcpyKind kind), (to, from, bytes, kind),
        hook.engine().note_copied(origin, rows_in(to), rows_in(from), cudaExtent(bytes, 1, 1), kind))
WG_COPY(cudaMemcpy2D,
        (void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t height,
         cudaMemcpyKind kind),
        (to, to_pitch, from, from_pitch, width, height, kind),
        hook.engine().note_copied(origin, rows_in(to, to_pitch), rows_in(from, from_pitch),
                                  cudaExtent(width, height, 1), kind))
WG_COPY(cudaMemcpy3D, (const cudaMemcpy3DParms* copy), (copy), copied(hook, origin, *copy))
WG_COPY(cudaMemcpyToSymbol, (const void* symbol, const void* from, size_t bytes, size_t offset, cudaMemcpyKind kind),
        (symbol, from, bytes, offset, kind),
        copied_symbol(hook, origin, HostCallKind::CopyToDevice, symbol, bytes, kind))
WG_COPY(cudaMemcpyFromSymbol, (void* to, const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind),
        (to, symbol, bytes, offset, kind), written(hook, to, bytes);
        copied_symbol(hook, origin, HostCallKind::CopyToHost, symbol, bytes, kind))
WG_COPY(cudaMemset, (void* to, int value, size_t bytes), (to, value, bytes),
        hook.engine().note_filled(origin, rows_in(to), cudaExtent(bytes, 1, 1)))
WG_COPY(cudaMemset2D, (void* to, size_t pitch, int value, size_t width, size_t height),
        (to, pitch, value, width, height),
        hook.engine().note_filled(origin, rows_in(to, pitch), cudaExtent(width, height, 1)))
WG_COPY(cudaMemset3D, (cudaPitchedPtr to, int value, cudaExtent extent), (to, value, extent),
        hook.engine().note_filled(origin, rows_in(to), extent))

// Of these, the viewer is not told.
WG_COPY(cudaMemcpyPeer, (void* to, int to_device, const void* from, int from_device, size_t bytes),
        (to, to_device, from, from_device, bytes), written(hook, to, bytes))
WG_COPY(cudaMemcpy3DPeer, (const cudaMemcpy3DPeerParms* copy), (copy),
        written(hook, copy->dstPtr, copy->dstPos, copy->extent))
WG_COPY(cudaMemcpyFromArray, (void* to, cudaArray_const_t from, size_t x, size_t y, size_t bytes, cudaMemcpyKind kind),
        (to, from, x, y, bytes, kind), written(hook, to, bytes))
WG_COPY(cudaMemcpy2DFromArray,
        (void* to, size_t pitch, cudaArray_const_t from, size_t x, size_t y, size_t width, size_t height,
         cudaMemcpyKind kind),
        (to, pitch, from, x, y, width, height, kind), written(hook, to, (pitch * height)))
WG_COPY(cudaMemcpyToArray, (cudaArray_t to, size_t x, size_t y, const void* from, size_t bytes, cudaMemcpyKind kind),
        (to, x, y, from, bytes, kind), (void)hook)
WG_COPY(cudaMemcpy2DToArray,
        (cudaArray_t to, size_t x, size_t y, const void* from, size_t pitch, size_t width, size_t height,
         cudaMemcpyKind kind),
        (to, x, y, from, pitch, width, height, kind), (void)hook)

#define WG_BETWEEN_ARRAYS(suffix)                                                                              \
  WG_TRANSFER(cudaMemcpyArrayToArray##suffix,                                                                  \
              (cudaArray_t to, size_t to_x, size_t to_y, cudaArray_const_t from, size_t from_x, size_t from_y, \
               size_t bytes, cudaMemcpyKind kind),                                                             \
              (to, to_x, to_y, from, from_x, from_y, bytes, kind), (void)hook)                                 \
  WG_TRANSFER(cudaMemcpy2DArrayToArray##suffix,                                                                \
              (cudaArray_t to, size_t to_x, size_t to_y, cudaArray_const_t from, size_t from_x, size_t from_y, \
               size_t width, size_t height, cudaMemcpyKind kind),                                              \
              (to, to_x, to_y, from, from_x, from_y, width, height, kind), (void)hook)

WG_BETWEEN_ARRAYS()
WG_BETWEEN_ARRAYS(_ptds)

#define WG_BATCHES(suffix)                                                                                             \
  WG_TRANSFER(cudaMemcpyBatchAsync##suffix,                                                                            \
              (void* const* to, const void* const* from, const size_t* bytes, size_t count,                            \
               cudaMemcpyAttributes* attributes, size_t* firsts, size_t attribute_count, cudaStream_t stream),         \
              (to, from, bytes, count, attributes, firsts, attribute_count, stream), written(hook, nullptr, SIZE_MAX)) \
  WG_TRANSFER(cudaMemcpy3DBatchAsync##suffix,                                                                          \
              (size_t count, cudaMemcpy3DBatchOp* copies, unsigned long long flags, cudaStream_t stream),              \
              (count, copies, flags, stream), written(hook, nullptr, SIZE_MAX))

WG_BATCHES()
WG_BATCHES(_ptsz)

}  // extern "C"
// NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses)
