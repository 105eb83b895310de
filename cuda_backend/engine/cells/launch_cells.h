// Gives the arrays of one launch or trial their shapes, and sends their Cells.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "cuda_backend/engine/cells/layer_store.h"
#include "cuda_backend/engine/launch/pass_sequence.h"
#include "cuda_backend/engine/memory/array_shaper.h"

namespace wg::engine {

/// What a run knows of arrays from one launch to the next.
struct RunCells {
  LayerStore layers;
  ArrayShaper shaper;
  /// Those of each kernel's latest launch that neither its arguments nor its variables lead to directly.
  std::map<const KernelPlan*, std::vector<Array>> reached;
};

/// A window as it was sent.
struct SentWindow {
  CellRequest request;
  CellResult cells;
};

/// Methods throw EndProgram and GpuLost. An executor's other errors become notices.
class LaunchCells {
 public:
  /// For the program's own launch. `run` and `reporter` must outlive this.
  LaunchCells(RunCells& run, LaunchReporter& reporter, const PassSubject& subject, const LaunchBegin& begin);
  /// For a trial of `own`, whose data keeps its shape.
  LaunchCells(const LaunchCells& own, LaunchReporter& reporter, const PassSubject& subject);

  /// Before the passes over the program's own launch.
  void expect(PassExecutor& executor);
  /// After the passes: sends the arrays with their shapes, and their Cells if the run keeps those.
  void send_overviews(PassExecutor& executor);
  /// Only the first of those.
  void send_shapes(LaunchArrays& arrays);
  /// Ignores a request that can_be_asked_for() refuses.
  void send_asked(PassExecutor& executor, const CellRequest& request);

  /// Gives their shapes to the arrays of a twin, or of a look ahead. What the launch has shaped keeps its shape.
  void guess_shapes(LaunchArrays& arrays, const KernelPlan& plan, std::span<const BlockTrace> traces) const;

  /// Those of send_overviews().
  [[nodiscard]] std::span<const SentWindow> overviews() const { return overviews_; }
  void forget_overviews() { overviews_.clear(); }

 private:
  [[nodiscard]] std::vector<CellRequest> overview_requests(std::span<const Array> arrays) const;
  /// Empty if the executor has failed.
  [[nodiscard]] std::vector<SentWindow> send_windows(PassExecutor& executor, std::span<const CellRequest> requests,
                                                     bool is_asked);

  RunCells& run_;
  LaunchReporter& reporter_;
  PassSubject subject_;
  /// For a trial, it has the trial's shape and the number of the program's own launch.
  LaunchBegin begin_;
  /// Before the count.
  std::size_t first_arrays_ = 0;
  bool has_room_;
  /// In an overview. 0 if there is no room for those.
  std::uint64_t samples_;
  std::vector<SentWindow> overviews_;
};

}  // namespace wg::engine
