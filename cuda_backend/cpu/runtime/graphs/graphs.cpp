#include "cuda_backend/cpu/runtime/graphs/graphs.h"

#include <algorithm>

#include "cuda_backend/ptx/effects.h"

namespace wg::engine::cpu {

cudaGraphNodeType type_of(const Work& work) {
  return std::visit(
      ptx::Cases{
          [](const EmptyWork&) { return cudaGraphNodeTypeEmpty; },
          [](const ptx::OneOf<KernelWork, LibraryWork> auto&) { return cudaGraphNodeTypeKernel; },
          [](const TransferWork& each) {
            return each.transfer.fill ? cudaGraphNodeTypeMemset : cudaGraphNodeTypeMemcpy;
          },
          [](const HostWork&) { return cudaGraphNodeTypeHost; },
          [](const EventWork& each) { return each.waits ? cudaGraphNodeTypeWaitEvent : cudaGraphNodeTypeEventRecord; },
          [](const ChildGraphWork&) { return cudaGraphNodeTypeGraph; },
          [](const MemoryWork& each) { return each.frees ? cudaGraphNodeTypeMemFree : cudaGraphNodeTypeMemAlloc; }},
      work);
}

Work Graphs::owned(Work work) {
  if (auto* child = std::get_if<ChildGraphWork>(&work)) child->graph = clone(child->graph);
  return work;
}

void Graphs::disown(const Work& work) {
  if (const auto* child = std::get_if<ChildGraphWork>(&work)) destroy(child->graph);
}

cudaGraph_t Graphs::clone(cudaGraph_t graph) {
  const std::vector<cudaGraphNode_t>& originals = nodes_of(graph);
  cudaGraph_t copy = create();
  std::map<cudaGraphNode_t, cudaGraphNode_t> copies;
  for (cudaGraphNode_t original : originals) copies[original] = add_node(copy, {}, node(original).work);
  for (const auto& [original, handle] : copies) {
    node(handle).original = original;
    for (cudaGraphNode_t leader : node(original).follows) node(handle).follows.push_back(copies.at(leader));
  }
  return copy;
}

void Graphs::destroy(cudaGraph_t graph) {
  for (cudaGraphNode_t handle : nodes_of(graph)) {
    disown(node(handle).work);
    nodes_.remove(handle);
  }
  graphs_.remove(graph);
}

cudaGraphNode_t Graphs::copy_of(cudaGraphNode_t original, cudaGraph_t graph) {
  for (cudaGraphNode_t handle : nodes_of(graph)) {
    if (node(handle).original == original) return handle;
    const auto* child = std::get_if<ChildGraphWork>(&node(handle).work);
    if (cudaGraphNode_t inner = child != nullptr ? copy_of(original, child->graph) : nullptr) return inner;
  }
  return nullptr;
}

cudaGraphNode_t Graphs::copy_in(cudaGraphExec_t executable, cudaGraphNode_t original) {
  cudaGraphNode_t copy = copy_of(original, executables.at(executable).graph);
  if (copy == nullptr) fail(cudaErrorInvalidValue, "The node was not in the graph when that was instantiated.");
  return copy;
}

cudaGraphNode_t Graphs::add_node(cudaGraph_t graph, std::span<const cudaGraphNode_t> follows, Work work) {
  std::vector<cudaGraphNode_t>& members = graphs_.at(graph);
  for (cudaGraphNode_t leader : follows) {
    const Node* found = nodes_.find(leader);
    if (found == nullptr || found->graph != graph)
      fail(cudaErrorInvalidValue, "A node that it is to depend on is not in this graph.");
    require(std::ranges::count(follows, leader) == 1);
  }
  return members.emplace_back(nodes_.add({graph, owned(std::move(work)), {follows.begin(), follows.end()}}));
}

void Graphs::replace(cudaGraphNode_t handle, Work work) {
  Work& own = node(handle).work;
  if (type_of(own) != type_of(work)) fail(cudaErrorInvalidValue, "The node is of another type.");
  disown(std::exchange(own, owned(std::move(work))));
}

void Graphs::destroy_node(cudaGraphNode_t handle) {
  std::vector<cudaGraphNode_t>& members = graphs_.at(node(handle).graph);
  std::erase(members, handle);
  for (cudaGraphNode_t other : members) std::erase(node(other).follows, handle);
  disown(node(handle).work);
  nodes_.remove(handle);
}

void Graphs::add_edge(cudaGraph_t graph, cudaGraphNode_t from, cudaGraphNode_t to) {
  std::vector<cudaGraphNode_t>& follows = node(to).follows;
  require(node(from).graph == graph && node(to).graph == graph && from != to && std::ranges::count(follows, from) == 0);
  follows.push_back(from);
}

void Graphs::remove_edge(cudaGraph_t graph, cudaGraphNode_t from, cudaGraphNode_t to) {
  require(node(to).graph == graph && std::erase(node(to).follows, from) == 1);
}

std::vector<NodeOutline> Graphs::outline_of(cudaGraph_t graph) {
  const std::vector<cudaGraphNode_t>& members = nodes_of(graph);
  std::vector<NodeOutline> outline;
  for (cudaGraphNode_t handle : members) {
    const Node& each = node(handle);
    NodeOutline& added = outline.emplace_back(NodeOutline{.handle = handle});
    // Handles grow, so the members are sorted.
    for (cudaGraphNode_t leader : each.follows)
      added.follows.push_back(std::ranges::lower_bound(members, leader) - members.begin());
    const auto* child = std::get_if<ChildGraphWork>(&each.work);
    if (child != nullptr) added.inner = outline_of(child->graph);
    if (child != nullptr || std::holds_alternative<EmptyWork>(each.work)) added.kind = NodeOutline::Kind::Group;
    if (std::holds_alternative<HostWork>(each.work)) added.kind = NodeOutline::Kind::HostFunction;
  }
  return outline;
}

std::vector<OrderedNode> Graphs::in_order(cudaGraph_t graph) {
  std::optional<std::vector<OrderedNode>> ordered = nodes_in_order(outline_of(graph));
  if (!ordered) fail(cudaErrorInvalidValue, "The graph's dependencies form a cycle.");
  return std::move(*ordered);
}

void Graphs::clear() {
  executables.clear();
  graphs_.clear();
  nodes_.clear();
}

}  // namespace wg::engine::cpu
