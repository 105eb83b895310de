// Stand-ins for the runtime's functions for streams and events, and for those that wait for the GPU or can make it wait
// for the program.
#include <cuda_runtime_api.h>

#include "cuda_backend/hook/hook.h"

namespace {

using wg::engine::hook::api_call;
using wg::engine::hook::blocking;
using wg::engine::hook::Hook;
using wg::engine::hook::with_hook;

template <class Real>
cudaError_t host_function(cudaStream_t stream, Real real) {
  std::optional<cudaError_t> result;
  with_hook([&](Hook& hook) {
    // This makes the context current. If it fails, so does the program's own call.
    cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    if (cudaStreamIsCapturing(stream, &capture) != cudaSuccess) return;
    hook.engine().pending().add(stream, wg::engine::gpu::Suspicion::May, [&] { result = real(); });
    if (result == cudaSuccess) hook.engine().note_host_function(stream);
  });
  return result ? *result : real();
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, bugprone-macro-parentheses)
extern "C" {

WG_BLOCKING(cudaDeviceSynchronize, (), (), hook.host().waited_for_all())
WG_BLOCKING(cudaEventSynchronize, (cudaEvent_t event), (event), hook.host().waited_for_event(event))
WG_NOTED(cudaEventQuery, (cudaEvent_t event), (event), hook.host().waited_for_event(event))

WG_NOTED(cudaStreamCreate, (cudaStream_t * stream), (stream), hook.engine().note_stream(*stream, cudaStreamDefault))
WG_NOTED(cudaStreamCreateWithFlags, (cudaStream_t * stream, unsigned int flags), (stream, flags),
         hook.engine().note_stream(*stream, flags))
WG_NOTED(cudaStreamCreateWithPriority, (cudaStream_t * stream, unsigned int flags, int priority),
         (stream, flags, priority), hook.engine().note_stream(*stream, flags))
WG_NOTED(cudaStreamDestroy, (cudaStream_t stream), (stream), hook.engine().note_stream_destroyed(stream))
WG_NOTED(cudaEventDestroy, (cudaEvent_t event), (event), hook.engine().note_event_destroyed(event))

cudaError_t cudaEventElapsedTime(float* ms, cudaEvent_t start, cudaEvent_t end) {
  return api_call(__func__, [&] {
    const cudaError_t result = WG_REAL(cudaEventElapsedTime)(ms, start, end);
    if (result != cudaSuccess) return result;
    with_hook([&](Hook& hook) {
      *ms = hook.engine().elapsed_ms(start, end).value_or(*ms);
      for (cudaEvent_t event : {start, end}) hook.host().waited_for_event(event);
    });
    return result;
  });
}

#define WG_WAIT_FUNCTIONS(suffix, or_default)                                                                \
  WG_BLOCKING(cudaStreamSynchronize##suffix, (cudaStream_t stream), (stream),                                \
              hook.host().waited_for(hook.engine().key_of(or_default(stream))))                              \
  WG_NOTED(cudaStreamQuery##suffix, (cudaStream_t stream), (stream),                                         \
           hook.host().waited_for(hook.engine().key_of(or_default(stream))))                                 \
  WG_NOTED(cudaStreamWaitEvent##suffix, (cudaStream_t stream, cudaEvent_t event, unsigned int flags),        \
           (stream, event, flags), hook.engine().note_stream_waits(or_default(stream), event))               \
  WG_NOTED(cudaEventRecord##suffix, (cudaEvent_t event, cudaStream_t stream), (event, stream),               \
           hook.engine().note_event_recorded(event, or_default(stream)))                                     \
  WG_NOTED(cudaEventRecordWithFlags##suffix, (cudaEvent_t event, cudaStream_t stream, unsigned int flags),   \
           (event, stream, flags), hook.engine().note_event_recorded(event, or_default(stream)))             \
  cudaError_t cudaLaunchHostFunc##suffix(cudaStream_t stream, cudaHostFn_t function, void* data) {           \
    const auto real = [&] { return WG_REAL(cudaLaunchHostFunc##suffix)(stream, function, data); };           \
    return api_call(__func__, [&] { return host_function(or_default(stream), real); });                      \
  }                                                                                                          \
  cudaError_t cudaStreamAddCallback##suffix(cudaStream_t stream, cudaStreamCallback_t callback, void* data,  \
                                            unsigned int flags) {                                            \
    const auto real = [&] { return WG_REAL(cudaStreamAddCallback##suffix)(stream, callback, data, flags); }; \
    return api_call(__func__, [&] { return host_function(or_default(stream), real); });                      \
  }                                                                                                          \
  WG_NOTED(cudaGetDriverEntryPointByVersion##suffix,                                                         \
           (const char* symbol, void** function, unsigned int version, unsigned long long flags,             \
            cudaDriverEntryPointQueryResult* status),                                                        \
           (symbol, function, version, flags, status), hook.engine().note_driver_function(symbol))

WG_WAIT_FUNCTIONS(, wg::engine::hook::or_legacy)
WG_WAIT_FUNCTIONS(_ptsz, wg::engine::hook::or_per_thread)

}  // extern "C"
// NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses)
