// A CUDA graph taken apart, so that the program can stop at each of its kernels.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "cuda_backend/engine/host/order/stream_order.h"
#include "cuda_backend/gpu/driver/handles.h"
#include "cuda_backend/gpu/launch_request.h"

namespace wg::engine::gpu {

using Graph = std::unique_ptr<CUgraph_st, decltype(Driver::graph_destroy)>;

/// One node, in a graph of its own.
struct GraphStep {
  /// A kernel's launch, with no stream. Its arguments belong to the graph, and are null if they come packed.
  std::optional<LaunchRequest> launch;
  std::optional<CUDA_MEMCPY3D> copy;
  std::optional<CUDA_MEMSET_NODE_PARAMS> fill;
  CUevent recorded_event = nullptr;
  CUevent awaited_event = nullptr;
  GraphNode place;
  bool calls_host = false;
  /// Whether a later step could run while this one does.
  bool overlaps_later = false;
  std::unique_ptr<CUgraphExec_st, decltype(Driver::graph_exec_destroy)> executable;
};

/// Stands in for one executable graph of the program's.
class GraphSteps {
 public:
  /// Copies `graph`. Throws DriverError if it cannot be copied, as when it allocates memory or has conditions.
  GraphSteps(const Driver& driver, CUgraph graph);

  /// The copy of one of the program's nodes, for the caller to change. Null if there is none.
  [[nodiscard]] CUgraphNode node_to_change(CUgraphNode original);

  /// In an order that keeps all dependencies. Throws std::runtime_error if the graph cannot be run so.
  [[nodiscard]] const std::vector<GraphStep>& steps();

  /// Launches of one graph never overlap, whatever their streams. Throws std::runtime_error for another GPU's.
  void begin_launch(CUstream stream) const;
  void end_launch(CUstream stream) const { ended_.record(stream); }
  [[nodiscard]] bool is_running() const { return driver_->event_query(ended_.get()) == CUDA_ERROR_NOT_READY; }

 private:
  const Driver* driver_;
  CUdevice device_;
  Graph graph_;
  TimeStamp ended_;
  std::optional<std::vector<GraphStep>> steps_;
};

}  // namespace wg::engine::gpu
