// Whole graphs of the fake driver. A graph owns its nodes, and a node its child graph.
#pragma once

#include "tests/driver/fake/gpu.h"

namespace wg::test::fake {

[[nodiscard]] CUgraph clone_graph(Gpu& gpu, CUgraph graph);
void destroy_graph(Gpu& gpu, CUgraph graph);
[[nodiscard]] CUgraphNode clone_of(Gpu& gpu, CUgraphNode original, CUgraph clone);
/// Queues each enabled node after those that it depends on.
void submit_graph(Gpu& gpu, CUgraph graph, CUstream stream);

}  // namespace wg::test::fake
