#include "tests/driver/fake/graphs.h"

#include <algorithm>
#include <set>

namespace wg::test::fake {
namespace {

void submit_node(Gpu& gpu, CUgraphNode handle, CUstream stream, std::set<CUgraphNode>& submitted) {
  if (!submitted.insert(handle).second) return;
  const Node& node = gpu.nodes[handle];
  for (CUgraphNode earlier : node.after) submit_node(gpu, earlier, stream, submitted);
  if (node.operation.child != nullptr) return submit_graph(gpu, node.operation.child, stream);
  if (node.is_enabled) gpu.submit(stream, node.operation);
}

}  // namespace

CUgraph clone_graph(Gpu& gpu, CUgraph graph) {
  Graph clone;
  std::map<CUgraphNode, CUgraphNode> clones;
  for (CUgraphNode original : gpu.graphs[graph].nodes) {
    Node node{gpu.nodes[original].operation, gpu.nodes[original].after, original};
    if (node.operation.child != nullptr) node.operation.child = clone_graph(gpu, node.operation.child);
    clone.nodes.push_back(clones[original] = gpu.nodes.add(std::move(node)));
  }
  for (CUgraphNode node : clone.nodes) {
    for (CUgraphNode& earlier : gpu.nodes[node].after) earlier = clones.at(earlier);
  }
  return gpu.graphs.add(std::move(clone));
}

void destroy_graph(Gpu& gpu, CUgraph graph) {
  for (CUgraphNode node : gpu.graphs.take(graph).nodes) {
    if (CUgraph child = gpu.nodes.take(node).operation.child) destroy_graph(gpu, child);
  }
}

CUgraphNode clone_of(Gpu& gpu, CUgraphNode original, CUgraph clone) {
  const std::vector<CUgraphNode>& nodes = gpu.graphs[clone].nodes;
  const auto found = std::ranges::find(nodes, original, [&](CUgraphNode node) { return gpu.nodes[node].original; });
  answer_unless(found != nodes.end(), CUDA_ERROR_INVALID_VALUE);
  return *found;
}

void submit_graph(Gpu& gpu, CUgraph graph, CUstream stream) {
  std::set<CUgraphNode> submitted;
  for (CUgraphNode node : gpu.graphs[graph].nodes) submit_node(gpu, node, stream, submitted);
}

}  // namespace wg::test::fake
