// The runtime's functions for streams and events. Work is done in the order of the calls, which every stream allows,
// unless it has to wait behind work that waits for the program.
#include <algorithm>

#include "cuda_backend/cpu/runtime/graphs/captured_events.h"
#include "cuda_backend/cpu/runtime/serve.h"

namespace wg::engine::cpu {
namespace {

constexpr int kLeastPriority = 0;
constexpr int kGreatestPriority = -5;

bool is_pending(Runtime& runtime, cudaStream_t stream) {
  const StreamKey key = runtime.key_of(stream);
  if (Capture* capture = runtime.context().captures.taking_work_of(key)) {
    capture->spoil(cudaErrorStreamCaptureUnsupported,
                   "The stream is being captured, so its work is only recorded, and runs when the graph is launched.");
  }
  return runtime.backlog().is_busy(key);
}

bool is_pending(Runtime& runtime, cudaEvent_t event) {
  require_not_captured(runtime, event);
  return runtime.backlog().is_pending(runtime.context().events.at(event).ticket);
}

void note_over(Runtime& runtime, cudaStream_t stream) { runtime.host().waited_for(runtime.key_of(stream)); }
void note_over(Runtime& runtime, cudaEvent_t event) { runtime.host().waited_for_event(event); }

/// `awaited` is a stream or an event.
cudaError_t query(auto awaited, FunctionName function = {}) {
  const auto ask = [&](Runtime& runtime) {
    require(!is_pending(runtime, awaited), cudaErrorNotReady);
    note_over(runtime, awaited);
  };
  return serve(Needs::Poll, ask, function);
}

cudaError_t synchronize(auto awaited, FunctionName function = {}) {
  const auto wait = [&](Runtime& runtime) {
    const bool must_wait = is_pending(runtime, awaited);
    runtime.context().captures.require_leave();
    if (must_wait) throw MustWait();
    note_over(runtime, awaited);
  };
  return serve(Needs::Wait, wait, function);
}

cudaError_t record(cudaEvent_t event, cudaStream_t stream, unsigned flags, FunctionName function = {}) {
  const auto put = [&](Runtime& runtime) {
    runtime.context().stream(stream);
    require_flags(flags, cudaEventRecordExternal);
    submit_event(runtime, stream, {event}, flags != 0);
  };
  return serve(Needs::Context, put, function);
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
    runtime.host().stream_created();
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

cudaError_t cudaStreamQuery(cudaStream_t stream) { return query(stream); }
cudaError_t cudaStreamSynchronize(cudaStream_t stream) { return synchronize(stream); }
cudaError_t cudaDeviceSynchronize() {
  return serve(Needs::Idle, [](Runtime& runtime) {
    runtime.context().captures.require_none();
    runtime.host().waited_for_all();
  });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  return serve(Needs::Context, [&](Runtime& runtime) {
    runtime.context().stream(stream);
    runtime.context().events.at(event);
    require_flags(flags, cudaEventWaitExternal);
    submit_event(runtime, stream, {event, true}, flags != 0);
  });
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void* data, unsigned flags) {
  return serve(Needs::Context, [&](Runtime& runtime) {
    require(callback != nullptr && flags == 0);
    submit(runtime, stream, HostWork{[=](cudaError_t fault) { callback(stream, fault, data); }});
  });
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
  return serve(Needs::Context, [&](Runtime& runtime) { submit(runtime, stream, host_work({function, data})); });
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
  return serve(Needs::Context, [&](Runtime& runtime) {
    runtime.context().events.remove(event);
    runtime.host().event_destroyed(event);
  });
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
  return record(event, stream, flags);
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return record(event, stream, cudaEventRecordDefault);
}

cudaError_t cudaEventQuery(cudaEvent_t event) { return query(event); }
cudaError_t cudaEventSynchronize(cudaEvent_t event) { return synchronize(event); }

cudaError_t cudaEventElapsedTime(float* ms, cudaEvent_t start, cudaEvent_t end) {
  return serve(Needs::Poll, [&](Runtime& runtime) {
    require(ms != nullptr);
    require(!is_pending(runtime, start) && !is_pending(runtime, end), cudaErrorNotReady);
    auto& events = runtime.context().events;
    *ms = std::chrono::duration<float, std::milli>(time_of(events.at(end)) - time_of(events.at(start))).count();
    runtime.warn_once(
        "cudaEventElapsedTime gives the time that this CPU took to simulate the work. It says nothing about a GPU.");
    note_over(runtime, start);
    note_over(runtime, end);
  });
}

WG_PER_THREAD(cudaStreamGetFlags, _ptsz);
WG_PER_THREAD(cudaStreamGetPriority, _ptsz);
WG_PER_THREAD(cudaStreamGetDevice, _ptsz);
WG_PER_THREAD(cudaStreamGetId, _ptsz);
WG_PER_THREAD(cudaStreamQuery, _ptsz);
WG_PER_THREAD(cudaStreamSynchronize, _ptsz);
WG_PER_THREAD(cudaStreamWaitEvent, _ptsz);
WG_PER_THREAD(cudaEventRecord, _ptsz);
WG_PER_THREAD(cudaEventRecordWithFlags, _ptsz);
WG_PER_THREAD_WORK(cudaStreamAddCallback,
                   (cudaStream_t stream, cudaStreamCallback_t callback, void* data, unsigned flags),
                   (stream, callback, data, flags))
WG_PER_THREAD_WORK(cudaLaunchHostFunc, (cudaStream_t stream, cudaHostFn_t function, void* data),
                   (stream, function, data))

}  // extern "C"
// NOLINTEND(readability-identifier-naming)

}  // namespace wg::engine::cpu
