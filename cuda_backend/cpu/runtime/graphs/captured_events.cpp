#include "cuda_backend/cpu/runtime/graphs/captured_events.h"

#include <algorithm>

namespace wg::engine::cpu {
namespace {

constexpr const char* kOnlyADependency =
    "The event was last recorded in a captured stream, where it only marks a dependency. Record it outside the "
    "capture, or with cudaEventRecordExternal.";

Capture& capture_of(Runtime& runtime, const CapturedPoint& point) {
  Capture* capture = runtime.context().captures.numbered(point.capture);
  if (capture == nullptr) fail(cudaErrorInvalidValue, kOnlyADependency);
  return *capture;
}

/// `own` is the capture that the stream is in so far, if any.
void follow_point(Runtime& runtime, StreamKey stream, Capture* own, const CapturedPoint& point) {
  Capture& capture = capture_of(runtime, point);
  if (own != nullptr && own != &capture) own->spoil(cudaErrorStreamCaptureMerge, "The event is of another capture.");
  if (stream.kind == StreamKey::Kind::Legacy)
    capture.spoil(cudaErrorStreamCaptureUnsupported, "The default stream cannot join a capture.");
  std::vector<cudaGraphNode_t>& last = capture.last_nodes[stream];
  for (cudaGraphNode_t node : point.nodes) {
    if (std::ranges::count(last, node) == 0) last.push_back(node);
  }
}

}  // namespace

void submit_event(Runtime& runtime, cudaStream_t stream, const EventWork& work, bool is_external) {
  const StreamKey key = runtime.key_of(stream);
  StreamEvent& event = runtime.context().events.at(work.event);
  Capture* capture = runtime.context().captures.taking_work_of(key);
  if (!is_external && work.waits && event.captured) return follow_point(runtime, key, capture, *event.captured);
  if (is_external || capture == nullptr) return submit(runtime, stream, work);
  if (!work.waits) {
    event.captured = {capture->id, capture->last_nodes.at(key)};
  } else if (event.is_recorded) {
    capture->spoil(cudaErrorStreamCaptureIsolation,
                   "The event was recorded outside the capture. To wait for it at each launch, give the flag "
                   "cudaEventWaitExternal.");
  }
}

void require_not_captured(Runtime& runtime, cudaEvent_t event) {
  if (const std::optional<CapturedPoint>& point = runtime.context().events.at(event).captured)
    capture_of(runtime, *point).spoil(cudaErrorCapturedEvent, kOnlyADependency);
}

}  // namespace wg::engine::cpu
