// The order in which both engines run the nodes of a CUDA graph, one by one.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "cuda_backend/engine/host/order/stream_order.h"

namespace wg::engine {

struct NodeOutline {
  /// A Group does no work of its own: it is an empty node, or a child graph.
  enum class Kind { Work, HostFunction, Group };

  /// Whatever the engine knows it by.
  void* handle = nullptr;
  Kind kind = Kind::Work;
  /// The nodes of its own graph that it depends on, by index.
  std::vector<std::size_t> follows;
  std::vector<NodeOutline> inner;
};

struct OrderedNode {
  void* handle = nullptr;
  GraphNode place;
  /// Whether a later one could run while this one does.
  bool overlaps_later = false;
};

/// All that do work, those of child graphs included. Of the nodes that are ready, the one that was added first goes
/// first; but host functions, which may wait for any of the others, go last. Empty if there is a cycle.
[[nodiscard]] std::optional<std::vector<OrderedNode>> nodes_in_order(std::span<const NodeOutline> graph);

}  // namespace wg::engine
