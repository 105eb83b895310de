// The program's executable graphs, and their launches node by node.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cuda_backend/gpu/engine.h"
#include "cuda_backend/gpu/graphs/graph_steps.h"

namespace wg::engine::gpu {

/// Which of the program's kernels a node launches. It completes the request, or clears its function if it is none.
using IdentifyKernel = std::function<KnownKernel(LaunchRequest&)>;

/// Not thread-safe, and throws what the engine does.
class GraphLaunches {
 public:
  /// `engine` must outlive this.
  explicit GraphLaunches(Engine& engine) : engine_(&engine) {}

  /// From now on `executable` does what `graph` does.
  void note_instantiated(CUgraphExec executable, CUgraph graph);
  /// The same, unless it is left alone already: an update does not undo every change.
  void note_updated(CUgraphExec executable, CUgraph graph);
  /// The program has changed a node of `executable`. `repeat` makes that change to the node that it is given, and
  /// returns whether it could.
  void note_changed(CUgraphExec executable, CUgraphNode node, const std::function<bool(CUgraphNode)>& repeat = {});
  /// All launches run untouched from now on. `reason` follows "since".
  void leave_all_alone(std::string reason) { reason_for_all_ = std::move(reason); }
  void forget(CUgraphExec executable);

  /// Launches its nodes one by one, or else calls `whole`, which is the program's own launch.
  void launch(CUgraphExec executable, CUstream stream, const IdentifyKernel& identify,
              const std::function<void()>& whole, Engine::Stamps stamps);

 private:
  struct Known {
    std::unique_ptr<GraphSteps> steps;  ///< Null if it is left alone.
    std::string reason = "Warpglass did not see it being made";
    Suspicion suspicion = Suspicion::Unknown;
  };

  void leave_alone(CUgraphExec executable, std::string reason);
  /// Readies the steps of a launch, or returns why there can be none.
  [[nodiscard]] std::optional<std::string> begin_steps(CUgraphExec executable, CUstream stream,
                                                       const IdentifyKernel& identify);
  void run(const GraphStep& step, CUstream stream, const IdentifyKernel& identify);

  Engine* engine_;
  std::map<CUgraphExec, Known> graphs_;
  /// Forgotten while they ran. A graph may own what its nodes use.
  std::vector<std::unique_ptr<GraphSteps>> running_;
  std::optional<std::string> reason_for_all_;
};

}  // namespace wg::engine::gpu
