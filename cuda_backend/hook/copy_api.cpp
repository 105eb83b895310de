// Stand-ins for the runtime's functions that copy or fill memory. They tell the viewer, and wait while another thread
// is stopped at a launch: else they could read what a replay wrote, or have what they wrote undone.
#define CUDA_ENABLE_DEPRECATED
#include <cuda_runtime_api.h>

#include "cuda_backend/hook/hook.h"

namespace {

using wg::engine::Rows;
using wg::engine::Transfer;
using wg::engine::hook::address_of;
using wg::engine::hook::Hook;
using wg::engine::hook::or_legacy;
using wg::engine::hook::or_per_thread;
using wg::engine::hook::with_hook;

/// The rows at one end of a copy or fill.
Rows rows_in(const void* first, std::size_t pitch = 0) { return {address_of(first), pitch}; }

Rows rows_in(const cudaPitchedPtr& memory, const cudaPos& position = {}) {
  if (memory.ptr == nullptr) return {};
  return Rows{address_of(memory.ptr), memory.pitch, memory.pitch * memory.ysize}.from(position);
}

/// Where a CUDA array takes part the width counts its elements, whose size is not known here. Whole rows are taken.
template <class Parameters>
Transfer copy_in_3d(const Parameters* copy, cudaMemcpyKind kind) {
  if (copy == nullptr) return {};
  Transfer transfer{rows_in(copy->dstPtr, copy->dstPos), rows_in(copy->srcPtr, copy->srcPos), copy->extent, kind};
  if (copy->srcArray != nullptr || copy->dstArray != nullptr) {
    const std::size_t pitch = copy->dstPtr.pitch + copy->srcPtr.pitch;
    if (pitch != 0) transfer.extent.width = pitch;
  }
  return transfer;
}

/// `with_host` is the direction between the symbol and the host.
Transfer copy_of_symbol(Hook& hook, const void* symbol, const void* other, std::size_t bytes, cudaMemcpyKind kind,
                        cudaMemcpyKind with_host) {
  Transfer transfer{.extent = {bytes, 1, 1},
                    .kind = kind == cudaMemcpyDefault ? with_host : kind,
                    .variable = hook.registry().variable_name(symbol)};
  (with_host == cudaMemcpyHostToDevice ? transfer.from : transfer.to) = rows_in(other);
  return transfer;
}

/// `describe` is given the hook, and returns the transfer with no stream.
template <class Describe, class Real>
cudaError_t transfer_in(cudaStream_t stream, bool is_async, Describe describe, Real real) {
  Transfer transfer;
  std::unique_ptr<wg::engine::gpu::WorkTimer::Stamps> stamps;
  with_hook([&](Hook& hook) {
    transfer = describe(hook);
    transfer.is_async = is_async;
    wg::engine::ApiCall::subject().transfer = transfer;
    stamps = hook.start_timing(stream);
  });
  const cudaError_t result = wg::engine::hook::blocking(real);
  if (result == cudaSuccess)
    with_hook([&](Hook& hook) { hook.engine().note_transfer(std::move(transfer), stream, std::move(stamps)); });
  return result;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, bugprone-macro-parentheses)
/// Defines a stand-in. The rest is an expression for its Transfer, which may use `hook`.
#define WG_TRANSFER(name, parameters, arguments, in_stream, is_async, ...)               \
  cudaError_t name parameters {                                                          \
    return wg::engine::hook::api_call(#name, [&] {                                       \
      return transfer_in(                                                                \
          in_stream, is_async, [&]([[maybe_unused]] Hook& hook) { return __VA_ARGS__; }, \
          [&] { return WG_REAL(name) arguments; });                                      \
    });                                                                                  \
  }

/// The blocking function, for both kinds of default stream.
#define WG_BLOCKING_COPY(name, parameters, arguments, ...)                       \
  WG_TRANSFER(name, parameters, arguments, CU_STREAM_LEGACY, false, __VA_ARGS__) \
  WG_TRANSFER(name##_ptds, parameters, arguments, CU_STREAM_PER_THREAD, false, __VA_ARGS__)

/// The asynchronous function too.
#define WG_COPY(name, parameters, arguments, ...)                                                                     \
  WG_BLOCKING_COPY(name, parameters, arguments, __VA_ARGS__)                                                          \
  WG_TRANSFER(name##Async, (WG_LIST parameters, cudaStream_t stream), (WG_LIST arguments, stream), or_legacy(stream), \
              true, __VA_ARGS__)                                                                                      \
  WG_TRANSFER(name##Async_ptsz, (WG_LIST parameters, cudaStream_t stream), (WG_LIST arguments, stream),               \
              or_per_thread(stream), true, __VA_ARGS__)

extern "C" {

WG_COPY(cudaMemcpy, (void* to, const void* from, size_t bytes, cudaMemcpyKind kind), (to, from, bytes, kind),
        Transfer{rows_in(to), rows_in(from), {bytes, 1, 1}, kind})
WG_COPY(cudaMemcpy2D,
        (void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t height,
         cudaMemcpyKind kind),
        (to, to_pitch, from, from_pitch, width, height, kind),
        Transfer{rows_in(to, to_pitch), rows_in(from, from_pitch), {width, height, 1}, kind})
WG_COPY(cudaMemcpy3D, (const cudaMemcpy3DParms* copy), (copy),
        copy_in_3d(copy, copy != nullptr ? copy->kind : cudaMemcpyDefault))
WG_COPY(cudaMemcpyToSymbol, (const void* symbol, const void* from, size_t bytes, size_t offset, cudaMemcpyKind kind),
        (symbol, from, bytes, offset, kind), copy_of_symbol(hook, symbol, from, bytes, kind, cudaMemcpyHostToDevice))
WG_COPY(cudaMemcpyFromSymbol, (void* to, const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind),
        (to, symbol, bytes, offset, kind), copy_of_symbol(hook, symbol, to, bytes, kind, cudaMemcpyDeviceToHost))
WG_COPY(cudaMemset, (void* to, int value, size_t bytes), (to, value, bytes),
        Transfer{.to = rows_in(to), .extent = {bytes, 1, 1}, .fill = value})
WG_COPY(cudaMemset2D, (void* to, size_t pitch, int value, size_t width, size_t height),
        (to, pitch, value, width, height),
        Transfer{.to = rows_in(to, pitch), .extent = {width, height, 1}, .fill = value})
WG_COPY(cudaMemset3D, (cudaPitchedPtr to, int value, cudaExtent extent), (to, value, extent),
        Transfer{.to = rows_in(to), .extent = extent, .fill = value})
WG_COPY(cudaMemcpyPeer, (void* to, int to_device, const void* from, int from_device, size_t bytes),
        (to, to_device, from, from_device, bytes),
        Transfer{rows_in(to), rows_in(from), {bytes, 1, 1}, cudaMemcpyDeviceToDevice})
WG_COPY(cudaMemcpy3DPeer, (const cudaMemcpy3DPeerParms* copy), (copy), copy_in_3d(copy, cudaMemcpyDeviceToDevice))
WG_COPY(cudaMemcpyFromArray, (void* to, cudaArray_const_t from, size_t x, size_t y, size_t bytes, cudaMemcpyKind kind),
        (to, from, x, y, bytes, kind), Transfer{rows_in(to), {}, {bytes, 1, 1}, kind})
WG_COPY(cudaMemcpy2DFromArray,
        (void* to, size_t pitch, cudaArray_const_t from, size_t x, size_t y, size_t width, size_t height,
         cudaMemcpyKind kind),
        (to, pitch, from, x, y, width, height, kind), Transfer{rows_in(to, pitch), {}, {width, height, 1}, kind})
WG_COPY(cudaMemcpyToArray, (cudaArray_t to, size_t x, size_t y, const void* from, size_t bytes, cudaMemcpyKind kind),
        (to, x, y, from, bytes, kind), Transfer{{}, rows_in(from), {bytes, 1, 1}, kind})
WG_COPY(cudaMemcpy2DToArray,
        (cudaArray_t to, size_t x, size_t y, const void* from, size_t pitch, size_t width, size_t height,
         cudaMemcpyKind kind),
        (to, x, y, from, pitch, width, height, kind), Transfer{{}, rows_in(from, pitch), {width, height, 1}, kind})
WG_BLOCKING_COPY(cudaMemcpyArrayToArray,
                 (cudaArray_t to, size_t to_x, size_t to_y, cudaArray_const_t from, size_t from_x, size_t from_y,
                  size_t bytes, cudaMemcpyKind kind),
                 (to, to_x, to_y, from, from_x, from_y, bytes, kind),
                 Transfer{.extent = {bytes, 1, 1}, .kind = cudaMemcpyDeviceToDevice})
WG_BLOCKING_COPY(cudaMemcpy2DArrayToArray,
                 (cudaArray_t to, size_t to_x, size_t to_y, cudaArray_const_t from, size_t from_x, size_t from_y,
                  size_t width, size_t height, cudaMemcpyKind kind),
                 (to, to_x, to_y, from, from_x, from_y, width, height, kind),
                 Transfer{.extent = {width, height, 1}, .kind = cudaMemcpyDeviceToDevice})

// Of these, the viewer is not told.
#define WG_BATCHES(suffix)                                                                                     \
  WG_BLOCKING(cudaMemcpyBatchAsync##suffix,                                                                    \
              (void* const* to, const void* const* from, const size_t* bytes, size_t count,                    \
               cudaMemcpyAttributes* attributes, size_t* firsts, size_t attribute_count, cudaStream_t stream), \
              (to, from, bytes, count, attributes, firsts, attribute_count, stream),                           \
              hook.engine().note_unknown_work())                                                               \
  WG_BLOCKING(cudaMemcpy3DBatchAsync##suffix,                                                                  \
              (size_t count, cudaMemcpy3DBatchOp* copies, unsigned long long flags, cudaStream_t stream),      \
              (count, copies, flags, stream), hook.engine().note_unknown_work())

WG_BATCHES()
WG_BATCHES(_ptsz)

}  // extern "C"
// NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses)
