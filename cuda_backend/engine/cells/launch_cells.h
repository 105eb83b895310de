// Gives the arrays of one launch or trial their shapes, and sends their Cells.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "cuda_backend/engine/cells/carried_shapes.h"
#include "cuda_backend/engine/cells/layer_store.h"
#include "cuda_backend/engine/cells/unset_cells.h"
#include "cuda_backend/engine/launch/pass_sequence.h"

namespace wg::engine {

/// What a run knows of arrays from one launch to the next.
struct RunCells {
  LayerStore layers;
  UnsetCells unset;
  std::map<const KernelPlan*, CarriedShapes> shapes;
};

/// A window as it was sent.
struct SentWindow {
  CellRequest request;
  CellResult cells;
};

/// Methods throw EndProgram and GpuLost. An executor's other errors become notices.
class LaunchCells {
 public:
  /// All but `subject` must outlive this. `own` begins the program's own launch.
  LaunchCells(RunCells& run, LaunchReporter& reporter, const PassSubject& subject, const LaunchBegin& own);
  /// For a trial of `own`, whose data keeps its shape.
  LaunchCells(const LaunchCells& own, LaunchReporter& reporter, const PassSubject& subject);

  /// These two go before and after the passes, and do nothing unless the run keeps arrays. A trial has only the second.
  void expect(PassExecutor& executor);
  void send_overviews(PassExecutor& executor);
  /// Ignores a request that can_be_asked_for() refuses.
  void send_asked(PassExecutor& executor, const CellRequest& request);

  /// Those of send_overviews().
  [[nodiscard]] std::span<const SentWindow> overviews() const { return overviews_; }
  void forget_overviews() { overviews_.clear(); }

 private:
  [[nodiscard]] CarriedShapes& carried() const { return run_.shapes[subject_.plan]; }
  void infer_shapes(std::span<Array> arrays, std::span<const BlockTrace> traces) const;
  [[nodiscard]] std::vector<Array> shaped_arrays(std::vector<Array> arrays) const;
  [[nodiscard]] std::vector<CellRequest> overview_requests(std::span<const Array> arrays) const;
  /// Empty if the executor has failed.
  [[nodiscard]] std::vector<SentWindow> send_windows(PassExecutor& executor, std::span<const CellRequest> requests,
                                                     bool is_asked);
  void note_unset_cells(std::span<const Array> arrays);

  RunCells& run_;
  LaunchReporter& reporter_;
  PassSubject subject_;
  const LaunchBegin& own_begin_;
  /// For a trial.
  const LaunchReporter* own_reporter_ = nullptr;
  bool has_room_;
  /// In an overview. 0 if there is no room for those.
  std::uint64_t samples_;
  std::vector<SentWindow> overviews_;
};

}  // namespace wg::engine
