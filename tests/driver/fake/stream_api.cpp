// The fake driver's functions for streams, events and captures.
#include <cuda.h>

#include <thread>
#include <utility>

#include "tests/driver/fake/gpu.h"
#include "tests/driver/fake/graphs.h"

using namespace wg::test::fake;

namespace {

/// For a call that waits for the stream or asks about it.
std::shared_ptr<Work> work_of(Gpu& gpu, CUstream handle) {
  const Stream& stream = gpu.stream(handle);
  gpu.refuse_in_capture([&](const Stream& each) { return &each == &stream; });
  gpu.refuse_if_unsafe();
  return stream.last;
}

std::shared_ptr<Work> work_of(Gpu& gpu, CUevent event) {
  gpu.refuse_if_unsafe();
  return gpu.events[event].work;
}

}  // namespace

CUresult cuStreamCreate(CUstream* stream, unsigned flags) {
  WG_SERVE(Context, *stream = gpu.streams.add({.is_blocking = (flags & CU_STREAM_NON_BLOCKING) == 0}));
}

CUresult cuStreamDestroy(CUstream stream) {
  WG_SERVE(Context, gpu.orphans = std::make_shared<Work>(Work{{gpu.orphans, gpu.streams.take(stream).last}}));
}

/// Streams have no attributes here.
CUresult cuStreamCopyAttributes(CUstream to, CUstream from) {
  WG_SERVE(Context, static_cast<void>(gpu.stream(to)); static_cast<void>(gpu.stream(from)));
}

CUresult cuStreamQuery(CUstream stream) { WG_SERVE(Context, gpu.query(work_of(gpu, stream))); }

CUresult cuStreamSynchronize(CUstream stream) { WG_SERVE(Context, gpu.wait(work_of(gpu, stream))); }

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned /*flags*/) {
  WG_SERVE(Context, gpu.submit(stream, {.type = CU_GRAPH_NODE_TYPE_WAIT_EVENT, .event = event}));
}

CUresult cuLaunchHostFunc(CUstream stream, CUhostFn function, void* data) {
  WG_SERVE(Context, gpu.submit(stream, {.type = CU_GRAPH_NODE_TYPE_HOST, .host_call = {function, data}}));
}

CUresult cuEventCreate(CUevent* event, unsigned /*flags*/) { WG_SERVE(Context, *event = gpu.events.add({})); }

CUresult cuEventDestroy(CUevent event) { WG_SERVE(Context, gpu.events.take(event)); }

CUresult cuEventRecord(CUevent event, CUstream stream) {
  WG_SERVE(Context, gpu.submit(stream, {.type = CU_GRAPH_NODE_TYPE_EVENT_RECORD, .event = event}));
}

CUresult cuEventQuery(CUevent event) { WG_SERVE(Context, gpu.query(work_of(gpu, event))); }

CUresult cuEventSynchronize(CUevent event) { WG_SERVE(Context, gpu.wait(work_of(gpu, event))); }

CUresult cuEventElapsedTime(float* ms, CUevent start, CUevent end) {
  WG_SERVE(Context, {
    const Work* first = gpu.events[start].work.get();
    const Work* second = gpu.events[end].work.get();
    answer_unless(first != nullptr && second != nullptr, CUDA_ERROR_INVALID_HANDLE);
    answer_unless(first->ended_ns && second->ended_ns, CUDA_ERROR_NOT_READY);
    *ms = static_cast<float>(static_cast<std::int64_t>(*second->ended_ns - *first->ended_ns)) / 1e6F;
  });
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode* mode) {
  WG_SERVE(Nothing, std::swap(*mode, this_thread().capture_mode));
}

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus* status) {
  WG_SERVE(Context, {
    // Asking spoils nothing.
    const bool is_default = stream == nullptr || stream == CU_STREAM_LEGACY;
    answer_unless(!is_default || !gpu.has_blocking_capture(), CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
    const std::optional<Capture>& capture = gpu.stream(stream).capture;
    *status = !capture             ? CU_STREAM_CAPTURE_STATUS_NONE
              : capture->is_spoilt ? CU_STREAM_CAPTURE_STATUS_INVALIDATED
                                   : CU_STREAM_CAPTURE_STATUS_ACTIVE;
  });
}

CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode mode) {
  WG_SERVE(Context, {
    require(!gpu.streams[stream].capture, "a second capture of one stream", CUDA_ERROR_ILLEGAL_STATE);
    gpu.streams[stream].capture = {gpu.graphs.add({}), mode, std::this_thread::get_id()};
  });
}

CUresult cuStreamEndCapture(CUstream stream, CUgraph* graph) {
  WG_SERVE(Context, {
    const std::optional<Capture> capture = std::exchange(gpu.streams[stream].capture, std::nullopt);
    require(capture.has_value(), "the end of a capture that has not begun", CUDA_ERROR_ILLEGAL_STATE);
    if (capture->is_spoilt) destroy_graph(gpu, capture->graph);
    *graph = capture->is_spoilt ? nullptr : capture->graph;
    answer_unless(!capture->is_spoilt, CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
  });
}
