// The runtime's functions that make graphs, and tell or change how their nodes depend on each other.
#include <algorithm>

#include "cuda_backend/cpu/runtime/graphs/graph_memory.h"
#include "cuda_backend/cpu/runtime/serve.h"

namespace wg::engine::cpu {
namespace {

using Nodes = std::vector<cudaGraphNode_t>;

template <class Body>
cudaError_t serve_graphs(const Body& body, FunctionName function = {}) {
  return serve(Needs::Context, [&](Runtime& runtime) { body(runtime.context().graphs); }, function);
}

/// With no `list` it tells how many there are. Else `count` is the room there, and becomes what was used of it.
/// Every edge is an ordinary one here.
void hand_out(const Nodes& nodes, cudaGraphNode_t* list, size_t* count, cudaGraphEdgeData* edges = nullptr) {
  const size_t room = list != nullptr ? required(count) : 0;
  for (size_t i = 0; i < room; ++i) {
    list[i] = i < nodes.size() ? nodes[i] : nullptr;
    if (edges != nullptr) edges[i] = {};
  }
  required(count) = list != nullptr ? std::min(room, nodes.size()) : nodes.size();
}

Nodes nodes_where(Graphs& graphs, cudaGraph_t graph, const auto& is_wanted) {
  Nodes found;
  for (cudaGraphNode_t node : graphs.nodes_of(graph)) {
    if (is_wanted(graphs.node(node).follows)) found.push_back(node);
  }
  return found;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned flags) {
  return serve_graphs([&](Graphs& graphs) {
    require(graph != nullptr && flags == 0);
    *graph = graphs.create();
  });
}

cudaError_t cudaGraphClone(cudaGraph_t* copy, cudaGraph_t graph) {
  return serve_graphs([&](Graphs& graphs) { required(copy) = graphs.clone(graph); });
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) {
  return serve(Needs::Context, [&](Runtime& runtime) {
    runtime.context().graphs.destroy(graph);
    release_graph_memory(runtime);
  });
}

cudaError_t cudaGraphDestroyNode(cudaGraphNode_t node) {
  return serve_graphs([&](Graphs& graphs) { graphs.destroy_node(node); });
}

cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t* node, cudaGraphNode_t original, cudaGraph_t copy) {
  return serve_graphs([&](Graphs& graphs) {
    require(original != nullptr);
    required(node) = graphs.copy_of(original, copy);
    require(*node != nullptr);
  });
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType* type) {
  return serve_graphs([&](Graphs& graphs) { required(type) = type_of(graphs.node(node).work); });
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  return serve_graphs([&](Graphs& graphs) { hand_out(graphs.nodes_of(graph), nodes, count); });
}

cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  return serve_graphs([&](Graphs& graphs) {
    hand_out(nodes_where(graphs, graph, [](const Nodes& follows) { return follows.empty(); }), nodes, count);
  });
}

cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to, cudaGraphEdgeData* edges,
                              size_t* count) {
  return serve_graphs([&](Graphs& graphs) {
    require((from == nullptr) == (to == nullptr));
    Nodes starts;
    Nodes ends;
    for (cudaGraphNode_t node : graphs.nodes_of(graph)) {
      std::ranges::copy(graphs.node(node).follows, std::back_inserter(starts));
      ends.resize(starts.size(), node);
    }
    size_t room = from != nullptr ? required(count) : 0;
    hand_out(starts, from, &room);
    hand_out(ends, to, count, edges);
  });
}

cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t* nodes, cudaGraphEdgeData* edges,
                                         size_t* count) {
  return serve_graphs([&](Graphs& graphs) { hand_out(graphs.node(node).follows, nodes, count, edges); });
}

cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t* nodes, cudaGraphEdgeData* edges,
                                           size_t* count) {
  return serve_graphs([&](Graphs& graphs) {
    const auto has_node = [&](const Nodes& follows) { return std::ranges::count(follows, node) > 0; };
    hand_out(nodes_where(graphs, graphs.node(node).graph, has_node), nodes, count, edges);
  });
}

/// An edge that lets two kernels overlap is kept as one that does not.
cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                                     const cudaGraphEdgeData* /*edges*/, size_t count) {
  return serve_graphs([&](Graphs& graphs) {
    require(count == 0 || (from != nullptr && to != nullptr));
    for (size_t i = 0; i < count; ++i) graphs.add_edge(graph, from[i], to[i]);
  });
}

cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t* from, const cudaGraphNode_t* to,
                                        const cudaGraphEdgeData* /*edges*/, size_t count) {
  return serve_graphs([&](Graphs& graphs) {
    require(count == 0 || (from != nullptr && to != nullptr));
    for (size_t i = 0; i < count; ++i) graphs.remove_edge(graph, from[i], to[i]);
  });
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)

}  // namespace wg::engine::cpu
