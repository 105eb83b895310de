// Stand-ins for the runtime's functions that copy or fill memory. They only wait while another thread is stopped at a
// launch: else they could read what a replay wrote, or have what they wrote undone.
#include <cuda_runtime_api.h>

#include "cuda_backend/hook/hook.h"

// NOLINTBEGIN(readability-identifier-naming, bugprone-macro-parentheses)
#define WG_WAITING(name, parameters, arguments)                                 \
  cudaError_t name parameters {                                                 \
    return wg::hook::between_launches([&] { return WG_REAL(name) arguments; }); \
  }

#define WG_LIST(...) __VA_ARGS__

/// The blocking and the asynchronous function, each for both kinds of default stream.
#define WG_COPY(name, parameters, arguments)                                                      \
  WG_WAITING(name, parameters, arguments)                                                         \
  WG_WAITING(name##_ptds, parameters, arguments)                                                  \
  WG_WAITING(name##Async, (WG_LIST parameters, cudaStream_t stream), (WG_LIST arguments, stream)) \
  WG_WAITING(name##Async_ptsz, (WG_LIST parameters, cudaStream_t stream), (WG_LIST arguments, stream))

extern "C" {

WG_COPY(cudaMemcpy, (void* to, const void* from, size_t bytes, cudaMemcpyKind kind), (to, from, bytes, kind))
WG_COPY(cudaMemcpy2D,
        (void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t height,
         cudaMemcpyKind kind),
        (to, to_pitch, from, from_pitch, width, height, kind))
WG_COPY(cudaMemcpy3D, (const cudaMemcpy3DParms* copy), (copy))
WG_COPY(cudaMemcpyToSymbol, (const void* symbol, const void* from, size_t bytes, size_t offset, cudaMemcpyKind kind),
        (symbol, from, bytes, offset, kind))
WG_COPY(cudaMemcpyFromSymbol, (void* to, const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind),
        (to, symbol, bytes, offset, kind))
WG_COPY(cudaMemset, (void* to, int value, size_t bytes), (to, value, bytes))
WG_COPY(cudaMemset2D, (void* to, size_t pitch, int value, size_t width, size_t height),
        (to, pitch, value, width, height))
WG_COPY(cudaMemset3D, (cudaPitchedPtr to, int value, cudaExtent extent), (to, value, extent))

}  // extern "C"
// NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses)
