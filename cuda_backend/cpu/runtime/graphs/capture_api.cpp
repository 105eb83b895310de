// The runtime's functions that capture a stream's work into a graph.
#include <algorithm>
#include <set>

#include "cuda_backend/cpu/runtime/graphs/graph_memory.h"
#include "cuda_backend/cpu/runtime/serve.h"

namespace wg::engine::cpu {
namespace {

void require_mode(cudaStreamCaptureMode mode) { require(static_cast<unsigned>(mode) <= cudaStreamCaptureModeRelaxed); }

std::vector<cudaGraphNode_t> members_of(Graphs& graphs, cudaGraph_t graph, const cudaGraphNode_t* nodes, size_t count) {
  std::ignore = graphs.nodes_of(graph);
  require(nodes != nullptr || count == 0);
  for (size_t i = 0; i < count; ++i) require(graphs.node(nodes[i]).graph == graph);
  return {nodes, nodes + count};
}

StreamKey stream_to_capture(Runtime& runtime, cudaStream_t stream, cudaStreamCaptureMode mode) {
  const StreamKey key = runtime.key_of(stream);
  require_mode(mode);
  if (key.kind == StreamKey::Kind::Legacy)
    fail(cudaErrorStreamCaptureUnsupported, "The default stream cannot be captured. Make one with cudaStreamCreate.");
  if (runtime.context().captures.of(key) != nullptr)
    fail(cudaErrorIllegalState, "The stream is being captured already.");
  return key;
}

/// Whether the stream that began the capture follows the work of all the others.
bool is_joined(Graphs& graphs, const Capture& capture) {
  std::set<cudaGraphNode_t> followed;
  for (std::vector<cudaGraphNode_t> left = capture.last_nodes.at(capture.origin); !left.empty();) {
    cudaGraphNode_t node = left.back();
    left.pop_back();
    if (followed.insert(node).second) std::ranges::copy(graphs.node(node).follows, std::back_inserter(left));
  }
  return std::ranges::all_of(capture.last_nodes, [&](const auto& stream) {
    return std::ranges::all_of(stream.second, [&](cudaGraphNode_t node) { return followed.contains(node); });
  });
}

cudaGraph_t end_capture(Runtime& runtime, cudaStream_t stream) {
  Context& context = runtime.context();
  const StreamKey key = runtime.key_of(stream);
  Capture* open = context.captures.of(key);
  if (open == nullptr) fail(cudaErrorIllegalState, "The stream is not being captured.");
  if (open->origin != key) open->spoil(cudaErrorStreamCaptureUnmatched, "End it in the stream in which it began.");
  require(open->mode == cudaStreamCaptureModeRelaxed || open->thread == std::this_thread::get_id(),
          cudaErrorStreamCaptureWrongThread);
  const Capture capture = *open;
  context.captures.end(capture);
  if (!capture.is_spoilt && is_joined(context.graphs, capture)) return capture.graph;
  if (capture.owns_graph) context.graphs.destroy(capture.graph);
  release_graph_memory(runtime);
  require(!capture.is_spoilt, cudaErrorStreamCaptureInvalidated);
  fail(cudaErrorStreamCaptureUnjoined,
       "Another stream has joined the capture, and this one does not wait for its last work. Record an event there, "
       "and wait for it here.");
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
  return serve(Needs::Context, [&](Runtime& runtime) {
    const StreamKey key = stream_to_capture(runtime, stream, mode);
    runtime.context().captures.begin(
        {.graph = runtime.context().graphs.create(), .origin = key, .mode = mode, .last_nodes = {{key, {}}}});
  });
}

cudaError_t cudaStreamBeginCaptureToGraph(cudaStream_t stream, cudaGraph_t graph, const cudaGraphNode_t* follows,
                                          const cudaGraphEdgeData* /*edges*/, size_t count,
                                          cudaStreamCaptureMode mode) {
  return serve(Needs::Context, [&](Runtime& runtime) {
    const StreamKey key = stream_to_capture(runtime, stream, mode);
    runtime.context().captures.begin(
        {.graph = graph,
         .owns_graph = false,
         .origin = key,
         .mode = mode,
         .last_nodes = {{key, members_of(runtime.context().graphs, graph, follows, count)}}});
  });
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  return serve(Needs::Context, [&](Runtime& runtime) {
    if (graph != nullptr) *graph = nullptr;
    cudaGraph_t made = end_capture(runtime, stream);
    if (graph != nullptr) *graph = made;
  });
}

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus* status, unsigned long long* id,
                                     cudaGraph_t* graph, const cudaGraphNode_t** last, const cudaGraphEdgeData** edges,
                                     size_t* count) {
  return serve(Needs::Context, [&](Runtime& runtime) {
    const StreamKey key = runtime.key_of(stream);
    require(runtime.context().captures.implied_by(key) == nullptr, cudaErrorStreamCaptureImplicit);
    const Capture* capture = runtime.context().captures.of(key);
    required(status) = capture == nullptr   ? cudaStreamCaptureStatusNone
                       : capture->is_spoilt ? cudaStreamCaptureStatusInvalidated
                                            : cudaStreamCaptureStatusActive;
    if (*status != cudaStreamCaptureStatusActive) return;
    if (id != nullptr) *id = capture->id;
    if (graph != nullptr) *graph = capture->graph;
    if (last != nullptr) *last = capture->last_nodes.at(key).data();
    if (edges != nullptr) *edges = nullptr;
    if (count != nullptr) *count = capture->last_nodes.at(key).size();
  });
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  return cudaStreamGetCaptureInfo(stream, status, nullptr, nullptr, nullptr, nullptr, nullptr);
}

cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t stream, cudaGraphNode_t* nodes,
                                                const cudaGraphEdgeData* /*edges*/, size_t count, unsigned flags) {
  return serve(Needs::Context, [&](Runtime& runtime) {
    const StreamKey key = runtime.key_of(stream);
    require_flags(flags, cudaStreamSetCaptureDependencies);
    Capture* capture = runtime.context().captures.taking_work_of(key);
    require(capture != nullptr, cudaErrorIllegalState);
    std::vector<cudaGraphNode_t> given = members_of(runtime.context().graphs, capture->graph, nodes, count);
    for (cudaGraphNode_t node : capture->last_nodes.at(key)) {
      if (flags == cudaStreamAddCaptureDependencies && std::ranges::count(given, node) == 0) given.push_back(node);
    }
    capture->last_nodes.at(key) = std::move(given);
  });
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  return serve(Needs::Device, [&](Runtime&) {
    require_mode(required(mode));
    *mode = Captures::exchange_mode(*mode);
  });
}

WG_PER_THREAD_WORK(cudaStreamBeginCapture, (cudaStream_t stream, cudaStreamCaptureMode mode), (stream, mode))
WG_PER_THREAD_WORK(cudaStreamBeginCaptureToGraph,
                   (cudaStream_t stream, cudaGraph_t graph, const cudaGraphNode_t* follows,
                    const cudaGraphEdgeData* edges, size_t count, cudaStreamCaptureMode mode),
                   (stream, graph, follows, edges, count, mode))
WG_PER_THREAD(cudaStreamEndCapture, _ptsz);
WG_PER_THREAD(cudaStreamGetCaptureInfo, _ptsz);
WG_PER_THREAD(cudaStreamIsCapturing, _ptsz);
WG_PER_THREAD(cudaStreamUpdateCaptureDependencies, _ptsz);

}  // extern "C"
// NOLINTEND(readability-identifier-naming)

}  // namespace wg::engine::cpu
