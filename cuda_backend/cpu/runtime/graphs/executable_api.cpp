// The runtime's functions that instantiate, update and launch graphs.
#include <algorithm>

#include "cuda_backend/cpu/runtime/graphs/graph_memory.h"
#include "cuda_backend/cpu/runtime/serve.h"

namespace wg::engine::cpu {
namespace {

cudaGraphExec_t instantiate(Runtime& runtime, cudaGraph_t graph, unsigned long long flags) {
  Graphs& graphs = runtime.context().graphs;
  if ((flags & cudaGraphInstantiateFlagDeviceLaunch) != 0) refuse("The program", "a graph for launch from a kernel");
  require(flags < 2 * cudaGraphInstantiateFlagUseNodePriority);
  std::ignore = graphs.in_order(graph);
  return graphs.executables.add({graphs.clone(graph), flags});
}

/// Nodes are paired in the order in which they were added.
cudaGraphExecUpdateResultInfo compare(Graphs& graphs, cudaGraph_t own, cudaGraph_t given) {
  const std::vector<cudaGraphNode_t>& ours = graphs.nodes_of(own);
  const std::vector<cudaGraphNode_t>& theirs = graphs.nodes_of(given);
  if (ours.size() != theirs.size()) return {cudaGraphExecUpdateErrorTopologyChanged};
  const auto is_pair = [&](cudaGraphNode_t one, cudaGraphNode_t other) {
    return theirs[std::ranges::lower_bound(ours, one) - ours.begin()] == other;
  };
  for (std::size_t i = 0; i < ours.size(); ++i) {
    const Node& one = graphs.node(ours[i]);
    const Node& other = graphs.node(theirs[i]);
    if (!std::ranges::equal(one.follows, other.follows, is_pair))
      return {cudaGraphExecUpdateErrorTopologyChanged, theirs[i]};
    if (type_of(one.work) != type_of(other.work)) return {cudaGraphExecUpdateErrorNodeTypeChanged, theirs[i]};
    if (const auto* child = std::get_if<ChildGraphWork>(&one.work)) {
      const auto inner = compare(graphs, child->graph, std::get<ChildGraphWork>(other.work).graph);
      if (inner.result != cudaGraphExecUpdateSuccess) return inner;
    }
  }
  return {cudaGraphExecUpdateSuccess};
}

void launch_nodes(Runtime& runtime, cudaGraphExec_t handle, StreamKey stream) {
  Graphs& graphs = runtime.context().graphs;
  Executable& executable = graphs.executables.at(handle);
  // Launches of one graph never overlap, whatever their streams.
  runtime.backlog().submit(stream,
                           [&runtime, earlier = executable.ticket] { return !runtime.backlog().is_pending(earlier); });
  runtime.host().submit_graph(stream, handle);
  try {
    for (OrderedNode& step : graphs.in_order(executable.graph)) {
      runtime.host().enter_node(std::move(step.place));
      const Node& node = graphs.node(static_cast<cudaGraphNode_t>(step.handle));
      if (node.is_enabled) perform(runtime, stream, node.work, true);
    }
  } catch (const CallFailure&) {
    runtime.host().end_graph(stream, handle);
    throw;
  }
  runtime.host().end_graph(stream, handle);
  executable.ticket = runtime.in_stream(stream, [] {});
}

bool& switch_of(Runtime& runtime, cudaGraphExec_t executable, cudaGraphNode_t original) {
  Graphs& graphs = runtime.context().graphs;
  Node& node = graphs.node(graphs.copy_in(executable, original));
  require(type_of(node.work) <= cudaGraphNodeTypeMemset);
  return node.is_enabled;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph, unsigned long long flags) {
  return serve(Needs::Context, [&](Runtime& runtime) { required(executable) = instantiate(runtime, graph, flags); });
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* executable, cudaGraph_t graph, unsigned long long flags) {
  return serve(Needs::Context, [&](Runtime& runtime) { required(executable) = instantiate(runtime, graph, flags); });
}

cudaError_t cudaGraphInstantiateWithParams(cudaGraphExec_t* executable, cudaGraph_t graph,
                                           cudaGraphInstantiateParams* settings) {
  return serve(Needs::Context, [&](Runtime& runtime) {
    required(settings).errNode_out = nullptr;
    settings->result_out = cudaGraphInstantiateError;
    required(executable) = instantiate(runtime, graph, settings->flags);
    settings->result_out = cudaGraphInstantiateSuccess;
  });
}

cudaError_t cudaGraphExecGetFlags(cudaGraphExec_t executable, unsigned long long* flags) {
  return serve(Needs::Context, [&](Runtime& runtime) {
    required(flags) = runtime.context().graphs.executables.at(executable).flags & ~cudaGraphInstantiateFlagUpload;
  });
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
  return serve(Needs::Context, [&](Runtime& runtime) {
    Graphs& graphs = runtime.context().graphs;
    graphs.destroy(graphs.executables.at(executable).graph);
    graphs.executables.remove(executable);
    runtime.host().event_destroyed(executable);
    release_graph_memory(runtime);
  });
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph, cudaGraphExecUpdateResultInfo* result) {
  return serve(Needs::Context, [&](Runtime& runtime) {
    Graphs& graphs = runtime.context().graphs;
    cudaGraph_t own = graphs.executables.at(executable).graph;
    required(result) = compare(graphs, own, graph);
    require(result->result == cudaGraphExecUpdateSuccess, cudaErrorGraphExecUpdateFailure);
    for (std::size_t i = 0; cudaGraphNode_t node : graphs.nodes_of(own))
      graphs.replace(node, graphs.node(graphs.nodes_of(graph)[i++]).work);
  });
}

cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node, unsigned is_enabled) {
  return serve(Needs::Context, [&](Runtime& runtime) { switch_of(runtime, executable, node) = is_enabled != 0; });
}

cudaError_t cudaGraphNodeGetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node, unsigned* is_enabled) {
  return serve(Needs::Context,
               [&](Runtime& runtime) { required(is_enabled) = switch_of(runtime, executable, node) ? 1 : 0; });
}

/// There is nowhere to send it.
cudaError_t cudaGraphUpload(cudaGraphExec_t executable, cudaStream_t stream) {
  return serve(Needs::Context, [&](Runtime& runtime) {
    runtime.context().stream(stream);
    runtime.context().graphs.executables.at(executable);
  });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
  return serve(Needs::Context, [&](Runtime& runtime) {
    const StreamKey key = runtime.key_of(stream);
    if (Capture* capture = runtime.context().captures.taking_work_of(key))
      capture->spoil(cudaErrorStreamCaptureUnsupported,
                     "The stream is being captured. Add a child graph node instead.");
    launch_nodes(runtime, executable, key);
  });
}

WG_PER_THREAD(cudaGraphInstantiateWithParams, _ptsz);
WG_PER_THREAD(cudaGraphUpload, _ptsz);
WG_PER_THREAD_WORK(cudaGraphLaunch, (cudaGraphExec_t executable, cudaStream_t stream), (executable, stream))

}  // extern "C"
// NOLINTEND(readability-identifier-naming)

}  // namespace wg::engine::cpu
