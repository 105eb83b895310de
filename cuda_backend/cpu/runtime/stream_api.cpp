// The runtime's functions for streams and events. Work is done in the order of the calls, which every stream allows,
// unless it has to wait behind work that waits for the program.
#include <algorithm>
#include <future>

#include "cuda_backend/cpu/runtime/serve.h"

namespace wg::engine::cpu {
namespace {

constexpr int kLeastPriority = 0;
constexpr int kGreatestPriority = -5;

/// A host function that takes longer may be waiting for the thread that has queued it.
constexpr std::chrono::milliseconds kTimeForCallback{250};

/// `is_pending` is given the runtime.
template <class IsPending>
cudaError_t query(const IsPending& is_pending) {
  return serve(Needs::Poll, [&](Runtime& runtime) { require(!is_pending(runtime), cudaErrorNotReady); });
}

template <class IsPending>
cudaError_t synchronize(const IsPending& is_pending) {
  return serve(Needs::Wait, [&](Runtime& runtime) {
    if (is_pending(runtime)) throw MustWait();
  });
}

auto is_pending(cudaStream_t stream) {
  return [stream](Runtime& runtime) { return runtime.backlog().is_busy(runtime.key_of(stream)); };
}

auto is_pending(cudaEvent_t event) {
  return [event](Runtime& runtime) { return runtime.backlog().is_pending(runtime.context().events.at(event).ticket); };
}

/// Calls `callback` with the fault of an earlier kernel, if any, on a thread of its own as a GPU's driver does.
cudaError_t call_back(cudaStream_t stream, bool is_valid, const std::function<void(cudaError_t)>& callback) {
  std::shared_future<void> begun_at_once;
  const cudaError_t result = serve(Needs::Context, [&](Runtime& runtime) {
    require(is_valid);
    const auto call = std::make_shared<std::shared_future<void>>();
    runtime.backlog().submit(runtime.key_of(stream), [&runtime, call, callback] {
      if (!call->valid()) {
        runtime.flush_output();
        *call = std::async(std::launch::async, [callback, fault = runtime.fault()] {
          const InCallback scope;
          callback(fault);
        });
      }
      return call->wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    });
    begun_at_once = *call;
  });
  if (begun_at_once.valid() && begun_at_once.wait_for(kTimeForCallback) == std::future_status::ready)
    serve(Needs::Nothing, [](Runtime& runtime) { runtime.backlog().advance(); });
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

cudaError_t cudaStreamQuery(cudaStream_t stream) { return query(is_pending(stream)); }
cudaError_t cudaStreamSynchronize(cudaStream_t stream) { return synchronize(is_pending(stream)); }
cudaError_t cudaDeviceSynchronize() {
  return serve(Needs::Idle, [](Runtime&) {});
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  return serve(Needs::Context, [&](Runtime& runtime) {
    const StreamKey key = runtime.key_of(stream);
    const Backlog::Ticket awaited = runtime.context().events.at(event).ticket;
    require_flags(flags, cudaEventWaitExternal);
    runtime.backlog().submit(key, [&runtime, awaited] { return !runtime.backlog().is_pending(awaited); });
  });
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void* data, unsigned flags) {
  return call_back(stream, callback != nullptr && flags == 0,
                   [=](cudaError_t fault) { callback(stream, fault, data); });
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data) {
  return call_back(stream, function != nullptr, [=](cudaError_t fault) {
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
    const StreamKey key = runtime.key_of(stream);
    require_flags(flags, cudaEventRecordExternal);
    StreamEvent& recorded = runtime.context().events.at(event);
    recorded.ticket = runtime.in_stream(key, [&runtime, event] {
      if (StreamEvent* live = runtime.context().events.find(event)) live->recorded_at = runtime.now();
    });
  });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return cudaEventRecordWithFlags(event, stream, cudaEventRecordDefault);
}

cudaError_t cudaEventQuery(cudaEvent_t event) { return query(is_pending(event)); }
cudaError_t cudaEventSynchronize(cudaEvent_t event) { return synchronize(is_pending(event)); }

cudaError_t cudaEventElapsedTime(float* ms, cudaEvent_t start, cudaEvent_t end) {
  return serve(Needs::Poll, [&](Runtime& runtime) {
    require(ms != nullptr);
    require(!is_pending(start)(runtime) && !is_pending(end)(runtime), cudaErrorNotReady);
    auto& events = runtime.context().events;
    *ms = std::chrono::duration<float, std::milli>(time_of(events.at(end)) - time_of(events.at(start))).count();
    runtime.warn_once(
        "cudaEventElapsedTime gives the time that this CPU took to simulate the work. It says nothing about a GPU.",
        "cudaEventElapsedTime");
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
