// The runtime's functions for streams and events. Work is done in the order of the calls, which every stream allows.
#include <algorithm>

#include "cuda_backend/cpu/runtime/serve.h"

namespace wg::cpu {
namespace {

constexpr int kLeastPriority = 0;
constexpr int kGreatestPriority = -5;

cudaError_t check_stream(Needs needs, cudaStream_t stream) {
  return serve(needs, [&](Runtime& runtime) { runtime.context().stream(stream); });
}

cudaError_t check_event(Needs needs, cudaEvent_t event) {
  return serve(needs, [&](Runtime& runtime) { runtime.context().events.at(event); });
}

/// Calls `callback` with the fault of an earlier kernel, if any. The runtime is not locked meanwhile.
template <class Callback>
cudaError_t call_back(cudaStream_t stream, bool is_valid, const Callback& callback) {
  cudaError_t fault = cudaSuccess;
  const cudaError_t result = serve(Needs::Context, [&](Runtime& runtime) {
    require(is_valid);
    runtime.context().stream(stream);
    runtime.flush_output();
    fault = runtime.fault();
  });
  if (result == cudaSuccess) {
    const InCallback scope;
    callback(fault);
  }
  return result;
}

std::chrono::nanoseconds time_of(const StreamEvent& event) {
  require(event.recorded_at && (event.flags & cudaEventDisableTiming) == 0, cudaErrorInvalidResourceHandle);
  return *event.recorded_at;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  return serve(Needs::Context, [&](Runtime&) {
    if (least != nullptr) *least = kLeastPriority;
    if (greatest != nullptr) *greatest = kGreatestPriority;
  });
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority) {
  return serve(Needs::Context, [&](Runtime& runtime) {
    require(stream != nullptr);
    require_flags(flags, cudaStreamNonBlocking);
    *stream = runtime.context().streams.add({flags, std::clamp(priority, kGreatestPriority, kLeastPriority)});
  });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return cudaStreamCreateWithPriority(stream, flags, kLeastPriority);
}

cudaError_t cudaStreamCreate(cudaStream_t* stream) { return cudaStreamCreateWithFlags(stream, cudaStreamDefault); }

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return serve(Needs::Context, [&](Runtime& runtime) { runtime.context().streams.remove(stream); });
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* flags) {
  return serve(Needs::Context, [&](Runtime& runtime) { required(flags) = runtime.context().stream(stream).flags; });
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* priority) {
  return serve(Needs::Context,
               [&](Runtime& runtime) { required(priority) = runtime.context().stream(stream).priority; });
}

cudaError_t cudaStreamGetDevice(cudaStream_t stream, int* device) {
  return serve(Needs::Context, [&](Runtime& runtime) {
    runtime.context().stream(stream);
    required(device) = 0;
  });
}

cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long* id) {
  return serve(Needs::Context, [&](Runtime& runtime) {
    runtime.context().stream(stream);
    required(id) = address_of(stream != nullptr ? stream : cudaStreamLegacy);
  });
}

/// No call here begins a capture.
cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  return serve(Needs::Context, [&](Runtime& runtime) {
    runtime.context().stream(stream);
    required(status) = cudaStreamCaptureStatusNone;
  });
}

cudaError_t cudaStreamQuery(cudaStream_t stream) { return check_stream(Needs::Poll, stream); }
cudaError_t cudaStreamSynchronize(cudaStream_t stream) { return check_stream(Needs::Wait, stream); }
cudaError_t cudaDeviceSynchronize() { return check_stream(Needs::Wait, nullptr); }

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  return serve(Needs::Context, [&](Runtime& runtime) {
    runtime.context().stream(stream);
    runtime.context().events.at(event);
    require_flags(flags, cudaEventWaitExternal);
  });
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void* data, unsigned flags) {
  return call_back(stream, callback != nullptr && flags == 0,
                   [&](cudaError_t fault) { callback(stream, fault, data); });
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
  return call_back(stream, function != nullptr, [&](cudaError_t fault) {
    if (fault == cudaSuccess) function(data);
  });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return serve(Needs::Context, [&](Runtime& runtime) {
    require_flags(flags, cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess);
    require(event != nullptr && ((flags & cudaEventInterprocess) == 0 || (flags & cudaEventDisableTiming) != 0));
    *event = runtime.context().events.add({flags});
  });
}

cudaError_t cudaEventCreate(cudaEvent_t* event) { return cudaEventCreateWithFlags(event, cudaEventDefault); }

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return serve(Needs::Context, [&](Runtime& runtime) { runtime.context().events.remove(event); });
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
  return serve(Needs::Context, [&](Runtime& runtime) {
    runtime.context().stream(stream);
    require_flags(flags, cudaEventRecordExternal);
    runtime.context().events.at(event).recorded_at = runtime.now();
  });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return cudaEventRecordWithFlags(event, stream, cudaEventRecordDefault);
}

cudaError_t cudaEventQuery(cudaEvent_t event) { return check_event(Needs::Poll, event); }
cudaError_t cudaEventSynchronize(cudaEvent_t event) { return check_event(Needs::Wait, event); }

cudaError_t cudaEventElapsedTime(float* ms, cudaEvent_t start, cudaEvent_t end) {
  return serve(Needs::Poll, [&](Runtime& runtime) {
    require(ms != nullptr);
    auto& events = runtime.context().events;
    *ms = std::chrono::duration<float, std::milli>(time_of(events.at(end)) - time_of(events.at(start))).count();
    runtime.warn_once(
        "cudaEventElapsedTime gives the time that this CPU took to simulate the work. It says nothing about a GPU.");
  });
}

WG_PER_THREAD(cudaStreamGetFlags, _ptsz);
WG_PER_THREAD(cudaStreamGetPriority, _ptsz);
WG_PER_THREAD(cudaStreamGetDevice, _ptsz);
WG_PER_THREAD(cudaStreamGetId, _ptsz);
WG_PER_THREAD(cudaStreamIsCapturing, _ptsz);
WG_PER_THREAD(cudaStreamQuery, _ptsz);
WG_PER_THREAD(cudaStreamSynchronize, _ptsz);
WG_PER_THREAD(cudaStreamWaitEvent, _ptsz);
WG_PER_THREAD(cudaStreamAddCallback, _ptsz);
WG_PER_THREAD(cudaLaunchHostFunc, _ptsz);
WG_PER_THREAD(cudaEventRecord, _ptsz);
WG_PER_THREAD(cudaEventRecordWithFlags, _ptsz);

}  // extern "C"
// NOLINTEND(readability-identifier-naming)

}  // namespace wg::cpu
