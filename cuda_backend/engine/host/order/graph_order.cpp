#include "cuda_backend/engine/host/order/graph_order.h"

#include <algorithm>
#include <set>

namespace wg::engine {
namespace {

using NodeSet = std::set<std::size_t>;

/// The graph's nodes all follow those of `ordered` that are `before`. Returns those that come before whatever follows
/// the graph.
std::optional<NodeSet> append_nodes(std::vector<OrderedNode>& ordered, std::span<const NodeOutline> graph,
                                    bool all_overlap, const NodeSet& before) {
  std::vector<std::vector<std::size_t>> followers(graph.size());
  std::vector<std::size_t> awaited(graph.size());
  std::set<std::pair<bool, std::size_t>> ready;
  const auto make_ready = [&](std::size_t index) {
    ready.emplace(graph[index].kind == NodeOutline::Kind::HostFunction, index);
  };
  for (std::size_t index = 0; index < graph.size(); ++index) {
    for (const std::size_t leader : graph[index].follows) followers[leader].push_back(index);
    awaited[index] = graph[index].follows.size();
    if (awaited[index] == 0) make_ready(index);
  }
  std::vector<NodeSet> ends(graph.size());
  NodeSet after = graph.empty() ? before : NodeSet();
  for (std::size_t left = graph.size(); left > 0; --left) {
    if (ready.empty()) return std::nullopt;
    const std::size_t index = ready.extract(ready.begin()).value().second;
    const NodeOutline& node = graph[index];
    const bool overlaps = all_overlap || !ready.empty();
    NodeSet follows = node.follows.empty() ? before : NodeSet();
    for (const std::size_t leader : node.follows) follows.insert(ends[leader].begin(), ends[leader].end());
    if (node.kind == NodeOutline::Kind::Group) {
      std::optional<NodeSet> end = append_nodes(ordered, node.inner, overlaps, follows);
      if (!end) return std::nullopt;
      ends[index] = std::move(*end);
    } else {
      ends[index] = {ordered.size()};
      ordered.push_back(
          {node.handle, {.index = ordered.size(), .follows = {follows.begin(), follows.end()}}, overlaps});
    }
    if (followers[index].empty()) after.insert(ends[index].begin(), ends[index].end());
    for (const std::size_t follower : followers[index]) {
      if (--awaited[follower] == 0) make_ready(follower);
    }
  }
  return after;
}

/// A node goes on the branch of one that it follows, if nothing else has.
void choose_branches(std::vector<OrderedNode>& ordered) {
  std::vector<std::size_t> tips;
  for (OrderedNode& node : ordered) {
    auto tip = std::ranges::find_first_of(tips, node.place.follows);
    if (tip == tips.end()) tip = tips.insert(tip, 0);
    *tip = node.place.index;
    node.place.branch = static_cast<std::uint32_t>(tip - tips.begin()) + 1;
  }
}

}  // namespace

std::optional<std::vector<OrderedNode>> nodes_in_order(std::span<const NodeOutline> graph) {
  std::vector<OrderedNode> ordered;
  if (!append_nodes(ordered, graph, false, {})) return std::nullopt;
  choose_branches(ordered);
  return ordered;
}

}  // namespace wg::engine
