#include "cuda_backend/cpu/decode/block_order.h"

#include <algorithm>
#include <utility>

namespace wg::engine::cpu {
namespace {

using Blocks = std::vector<std::uint32_t>;

constexpr std::uint32_t kLast = UINT32_MAX;

Blocks reverse_postorder(const FlowGraph& graph) {
  Blocks order;
  std::vector<bool> seen(graph.size());
  seen[0] = true;
  std::vector<std::pair<std::uint32_t, std::size_t>> stack{{0, 0}};
  while (!stack.empty()) {
    auto& [block, next] = stack.back();
    if (next == graph[block].size()) {
      order.push_back(block);
      stack.pop_back();
    } else if (const std::uint32_t successor = graph[block][next++]; !seen[successor]) {
      seen[successor] = true;
      stack.emplace_back(successor, 0);
    }
  }
  std::ranges::reverse(order);
  return order;
}

class Orderer {
 public:
  explicit Orderer(FlowGraph& graph)
      : graph_(graph),
        order_(reverse_postorder(graph)),
        rank_(graph.size()),
        sources_(graph.size()),
        keys_(graph.size()) {
    for (std::uint32_t rank = 0; rank < order_.size(); ++rank) {
      rank_[order_[rank]] = rank;
      for (const std::uint32_t successor : graph[order_[rank]]) sources_[successor].push_back(order_[rank]);
    }
  }

  Blocks run() && {
    // A block's key is the ranks of the heads of the loops around it, outermost first, and then its own.
    std::vector<std::pair<std::uint32_t, Blocks>> loops;
    for (const std::uint32_t block : order_) {
      Blocks body = loop_at(block);
      for (const std::uint32_t member : body) keys_[member].push_back(rank_[block]);
      keys_[block].push_back(rank_[block]);
      if (!body.empty()) loops.emplace_back(block, std::move(body));
    }
    for (const auto& [head, body] : loops) gather_back_edges(head, body);
    std::ranges::sort(order_, {}, [this](std::uint32_t block) -> const Blocks& { return keys_[block]; });
    return std::move(order_);
  }

 private:
  [[nodiscard]] Blocks back_edges_to(std::uint32_t head) const {
    Blocks found = sources_[head];
    std::erase_if(found, [&](std::uint32_t source) { return rank_[source] < rank_[head]; });
    return found;
  }

  /// Empty unless the block heads a loop.
  [[nodiscard]] Blocks loop_at(std::uint32_t head) const {
    Blocks pending = back_edges_to(head);
    if (pending.empty()) return {};
    Blocks body{head};
    std::vector<bool> inside(rank_.size());
    inside[head] = true;
    while (!pending.empty()) {
      const std::uint32_t block = pending.back();
      pending.pop_back();
      if (inside[block] || rank_[block] < rank_[head]) continue;
      inside[block] = true;
      body.push_back(block);
      pending.insert(pending.end(), sources_[block].begin(), sources_[block].end());
    }
    return body;
  }

  void gather_back_edges(std::uint32_t head, const Blocks& body) {
    const Blocks sources = back_edges_to(head);
    const std::uint32_t last =
        std::ranges::max(body, {}, [this](std::uint32_t block) -> const Blocks& { return keys_[block]; });
    if (sources == Blocks{last} && keys_[last].size() == keys_[head].size()) return;
    const auto latch = static_cast<std::uint32_t>(graph_.size());
    for (const std::uint32_t source : sources) std::ranges::replace(graph_[source], head, latch);
    graph_.push_back({head});
    keys_.push_back(Blocks(keys_[head]));
    keys_.back().back() = kLast;
    order_.push_back(latch);
  }

  FlowGraph& graph_;
  Blocks order_;
  std::vector<std::uint32_t> rank_;
  FlowGraph sources_;
  std::vector<Blocks> keys_;
};

}  // namespace

std::vector<std::uint32_t> order_blocks(FlowGraph& graph) { return Orderer(graph).run(); }

}  // namespace wg::engine::cpu
