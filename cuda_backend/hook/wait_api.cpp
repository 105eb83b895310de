// Stand-ins for the runtime's functions that wait for the GPU, or that can make it wait for the program.
#include <cuda_runtime_api.h>

#include "cuda_backend/hook/hook.h"

namespace {

using wg::engine::hook::blocking;
using wg::engine::hook::Hook;
using wg::engine::hook::with_hook;

template <class Real>
cudaError_t host_function(cudaStream_t stream, Real real) {
  std::optional<cudaError_t> result;
  with_hook([&](Hook& hook) {
    // This makes the context current. If it fails, so does the program's own call.
    cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    if (cudaStreamIsCapturing(stream, &capture) == cudaSuccess)
      hook.engine().pending().add(stream, wg::engine::gpu::Suspicion::May, [&] { result = real(); });
  });
  return result ? *result : real();
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, bugprone-macro-parentheses)
extern "C" {

cudaError_t cudaDeviceSynchronize() {
  return blocking([] { return WG_REAL(cudaDeviceSynchronize)(); });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return blocking([&] { return WG_REAL(cudaEventSynchronize)(event); });
}

#define WG_WAIT_FUNCTIONS(suffix, default_stream)                                                                \
  cudaError_t cudaStreamSynchronize##suffix(cudaStream_t stream) {                                               \
    return blocking([&] { return WG_REAL(cudaStreamSynchronize##suffix)(stream); });                             \
  }                                                                                                              \
  cudaError_t cudaLaunchHostFunc##suffix(cudaStream_t stream, cudaHostFn_t function, void* data) {               \
    return host_function(stream != nullptr ? stream : default_stream,                                            \
                         [&] { return WG_REAL(cudaLaunchHostFunc##suffix)(stream, function, data); });           \
  }                                                                                                              \
  cudaError_t cudaStreamAddCallback##suffix(cudaStream_t stream, cudaStreamCallback_t callback, void* data,      \
                                            unsigned int flags) {                                                \
    return host_function(stream != nullptr ? stream : default_stream,                                            \
                         [&] { return WG_REAL(cudaStreamAddCallback##suffix)(stream, callback, data, flags); }); \
  }                                                                                                              \
  WG_NOTED(cudaGetDriverEntryPointByVersion##suffix,                                                             \
           (const char* symbol, void** function, unsigned int version, unsigned long long flags,                 \
            cudaDriverEntryPointQueryResult* status),                                                            \
           (symbol, function, version, flags, status), hook.engine().note_driver_function(symbol))

WG_WAIT_FUNCTIONS(, CU_STREAM_LEGACY)
WG_WAIT_FUNCTIONS(_ptsz, CU_STREAM_PER_THREAD)

}  // extern "C"
// NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses)
