// The runtime's functions that copy or fill memory.
#include "cuda_backend/cpu/runtime/serve.h"
#include "cuda_backend/cpu/runtime/transfers.h"

namespace wg::engine::cpu {
namespace {

/// A place in a CUDA array. `x` is in bytes.
struct InArray {
  cudaArray_const_t array = nullptr;
  size_t x = 0;
  size_t y = 0;
};

Box rectangle_at(Runtime& runtime, InArray place, cudaExtent extent) {
  return box_within(runtime.context().array(place.array).image, {place.x, place.y, 0}, extent);
}

Box rectangle_at(Runtime& /*runtime*/, Box box, cudaExtent extent) {
  require(extent.width <= box.row_pitch, cudaErrorInvalidPitchValue);
  return box;
}

/// Each side is an InArray or a Box.
TransferWork rectangle_work(Runtime& runtime, auto to, auto from, size_t width, size_t height, cudaMemcpyKind kind) {
  const cudaExtent extent{width, height, 1};
  if (is_empty(extent)) return {};
  return copy_work(runtime, rectangle_at(runtime, to, extent), rectangle_at(runtime, from, extent), extent, kind);
}

/// A run of bytes goes on from one row of an array to the next.
Box run_at(Runtime& runtime, InArray place) { return rectangle_at(runtime, place, {1, 1, 1}); }

TransferWork peer_work(Runtime& runtime, void* to, int to_device, const void* from, int from_device, size_t bytes) {
  require_device(to_device);
  require_device(from_device);
  return copy_work(runtime, box_at(to), box_at(from), {bytes, 1, 1}, cudaMemcpyDeviceToDevice);
}

/// `stream` is absent for a function that blocks.
template <class Plan>
cudaError_t serve_transfer(std::optional<cudaStream_t> stream, const Plan& plan, FunctionName function = {}) {
  const auto transfer = [&](Runtime& runtime) {
    runtime.context().stream(stream.value_or(nullptr));
    TransferWork work = plan(runtime);
    work.transfer.is_async = stream.has_value() && !work.transfer.fill;
    submit(runtime, stream.value_or(nullptr), std::move(work));
  };
  return serve(stream ? Needs::Context : Needs::Wait, transfer, function);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, bugprone-macro-parentheses)
#define WG_LIST(...) __VA_ARGS__

/// The blocking and the asynchronous function. `work` may use `runtime`.
#define WG_TRANSFER(name, parameters, no_stream, work)                        \
  cudaError_t name parameters {                                               \
    return serve_transfer(no_stream, [&](Runtime& runtime) { return work; }); \
  }                                                                           \
  cudaError_t name##Async(WG_LIST parameters, cudaStream_t stream) {          \
    return serve_transfer(stream, [&](Runtime& runtime) { return work; });    \
  }                                                                           \
  WG_PER_THREAD(name, _ptds);                                                 \
  WG_PER_THREAD(name##Async, _ptsz)
#define WG_COPY(name, parameters, work) WG_TRANSFER(name, parameters, std::nullopt, work)
/// Even its blocking form does not wait for kernels.
#define WG_FILL(name, parameters, work) WG_TRANSFER(name, parameters, cudaStream_t{}, work)

extern "C" {

WG_COPY(cudaMemcpy, (void* to, const void* from, size_t bytes, cudaMemcpyKind kind),
        copy_1d_work(runtime, to, from, bytes, kind));
WG_COPY(cudaMemcpy2D,
        (void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t height,
         cudaMemcpyKind kind),
        copy_2d_work(runtime, box_at(to, to_pitch), box_at(from, from_pitch), width, height, kind));
WG_COPY(cudaMemcpy3D, (const cudaMemcpy3DParms* parameters), copy_3d_work(runtime, parameters));
WG_COPY(cudaMemcpyPeer, (void* to, int to_device, const void* from, int from_device, size_t bytes),
        peer_work(runtime, to, to_device, from, from_device, bytes));
WG_COPY(cudaMemcpyToSymbol, (const void* symbol, const void* from, size_t bytes, size_t offset, cudaMemcpyKind kind),
        to_symbol_work(runtime, symbol, from, bytes, offset, kind));
WG_COPY(cudaMemcpyFromSymbol, (void* to, const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind),
        from_symbol_work(runtime, to, symbol, bytes, offset, kind));
WG_COPY(cudaMemcpyToArray, (cudaArray_t to, size_t x, size_t y, const void* from, size_t bytes, cudaMemcpyKind kind),
        copy_work(runtime, run_at(runtime, {to, x, y}), box_at(from), {bytes, 1, 1}, kind));
WG_COPY(cudaMemcpyFromArray, (void* to, cudaArray_const_t from, size_t x, size_t y, size_t bytes, cudaMemcpyKind kind),
        copy_work(runtime, box_at(to), run_at(runtime, {from, x, y}), {bytes, 1, 1}, kind));
WG_COPY(cudaMemcpy2DToArray,
        (cudaArray_t to, size_t x, size_t y, const void* from, size_t pitch, size_t width, size_t height,
         cudaMemcpyKind kind),
        rectangle_work(runtime, InArray{to, x, y}, box_at(from, pitch), width, height, kind));
WG_COPY(cudaMemcpy2DFromArray,
        (void* to, size_t pitch, cudaArray_const_t from, size_t x, size_t y, size_t width, size_t height,
         cudaMemcpyKind kind),
        rectangle_work(runtime, box_at(to, pitch), InArray{from, x, y}, width, height, kind));

cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t to, size_t to_x, size_t to_y, cudaArray_const_t from, size_t from_x,
                                     size_t from_y, size_t width, size_t height, cudaMemcpyKind kind) {
  return serve_transfer(std::nullopt, [&](Runtime& runtime) {
    return rectangle_work(runtime, InArray{to, to_x, to_y}, InArray{from, from_x, from_y}, width, height, kind);
  });
}
WG_PER_THREAD(cudaMemcpy2DArrayToArray, _ptds);

WG_FILL(cudaMemset, (void* to, int value, size_t bytes), fill_work(runtime, {to}, value, {bytes, 1, 1}));
WG_FILL(cudaMemset2D, (void* to, size_t pitch, int value, size_t width, size_t height),
        fill_work(runtime, {to, pitch}, value, {width, height, 1}));
WG_FILL(cudaMemset3D, (cudaPitchedPtr to, int value, cudaExtent extent), fill_work(runtime, to, value, extent));

}  // extern "C"
// NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses)

}  // namespace wg::engine::cpu
