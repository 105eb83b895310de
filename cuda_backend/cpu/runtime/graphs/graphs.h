// A program's graphs, their nodes, and the executable graphs made of them.
#pragma once

#include <span>
#include <vector>

#include "cuda_backend/cpu/runtime/backlog.h"
#include "cuda_backend/cpu/runtime/handle_table.h"
#include "cuda_backend/cpu/runtime/work.h"
#include "cuda_backend/engine/host/order/graph_order.h"

namespace wg::engine::cpu {

struct Node {
  cudaGraph_t graph = nullptr;
  Work work;
  std::vector<cudaGraphNode_t> follows;
  /// The node that it is a copy of, if any.
  cudaGraphNode_t original = nullptr;
  /// Only an executable graph's can be off.
  bool is_enabled = true;
};

/// A library's work is kernels on a GPU.
[[nodiscard]] cudaGraphNodeType type_of(const Work& work);

struct Executable {
  /// A copy that only this has.
  cudaGraph_t graph = nullptr;
  unsigned long long flags = 0;
  /// The end of its latest launch.
  Backlog::Ticket ticket;
};

/// Methods fail the call for a handle that is not live.
class Graphs {
 public:
  [[nodiscard]] cudaGraph_t create() { return graphs_.add({}); }
  [[nodiscard]] cudaGraph_t clone(cudaGraph_t graph);
  void destroy(cudaGraph_t graph);

  /// In the order in which they were added.
  [[nodiscard]] const std::vector<cudaGraphNode_t>& nodes_of(cudaGraph_t graph) { return graphs_.at(graph); }
  [[nodiscard]] Node& node(cudaGraphNode_t handle) { return nodes_.at(handle); }
  /// The node of `graph`, or of a child graph in it, that is a copy of `original`. Null if there is none.
  [[nodiscard]] cudaGraphNode_t copy_of(cudaGraphNode_t original, cudaGraph_t graph);
  /// The same in an executable graph, where there must be one.
  [[nodiscard]] cudaGraphNode_t copy_in(cudaGraphExec_t executable, cudaGraphNode_t original);

  /// Here and in replace(), the node gets its own copy of a child graph.
  cudaGraphNode_t add_node(cudaGraph_t graph, std::span<const cudaGraphNode_t> follows, Work work);
  /// `work` must be of the node's type.
  void replace(cudaGraphNode_t handle, Work work);
  void destroy_node(cudaGraphNode_t handle);
  void add_edge(cudaGraph_t graph, cudaGraphNode_t from, cudaGraphNode_t to);
  void remove_edge(cudaGraph_t graph, cudaGraphNode_t from, cudaGraphNode_t to);

  /// Each handle is a cudaGraphNode_t. Fails the call if there is a cycle.
  [[nodiscard]] std::vector<OrderedNode> in_order(cudaGraph_t graph);

  void clear();

  HandleTable<cudaGraphExec_t, Executable> executables{HandleKind::Executable, cudaErrorInvalidValue};

 private:
  [[nodiscard]] Work owned(Work work);
  void disown(const Work& work);
  [[nodiscard]] std::vector<NodeOutline> outline_of(cudaGraph_t graph);

  HandleTable<cudaGraph_t, std::vector<cudaGraphNode_t>> graphs_{HandleKind::Graph, cudaErrorInvalidValue};
  HandleTable<cudaGraphNode_t, Node> nodes_{HandleKind::Node, cudaErrorInvalidValue};
};

}  // namespace wg::engine::cpu
