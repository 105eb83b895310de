// Runs the blocks of a launch on all cores, with the same result however many there are.
//
// It goes in rounds. First the resident blocks run side by side. Global memory does not change meanwhile: each block
// keeps its stores to itself, and stops where it needs an atomic, a fence, a volatile access or printf. Then, one by
// one in their order, the blocks make their stores, and those that stopped go on alone. The blocks of a cluster count
// as one.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "cuda_backend/cpu/execute/cluster.h"

namespace wg::engine::cpu {

/// Indices in the grid. It stands for the clusters whose first block is among them.
struct BlockRange {
  std::uint64_t first = 0;
  std::uint64_t end = 0;
};

/// The start of a block's trace, from a run that changes nothing: it ends where the block would need memory to itself.
/// Calls `reach` with each region that the block has used. Empty if the block fails.
[[nodiscard]] std::optional<BlockTrace> trace_unseen(const LaunchState& launch, std::uint64_t index,
                                                     const std::function<void(const Region&)>& reach);

class GridRun {
 public:
  /// `launch`, `exclusive` and each observer must outlive this. `traced` is sorted.
  GridRun(const LaunchState& launch, Exclusive& exclusive, std::vector<LaunchObserver*> observers, BlockRange blocks,
          std::vector<std::uint64_t> traced);
  ~GridRun();

  /// Calls `after` with each resident block, in their order. Throws BlockFailure.
  void run_round(const std::function<void(Block&)>& after);
  /// Calls `visit` with each block that has started and is still resident.
  void visit_resident(const std::function<void(Block&)>& visit);

  [[nodiscard]] bool is_finished() const { return resident_.empty() && blocks_.first == blocks_.end; }
  /// The index of the first block of the first cluster that has not started.
  [[nodiscard]] std::uint64_t next_block() const { return blocks_.first; }
  [[nodiscard]] std::uint64_t blocks_started() const { return blocks_started_; }
  /// The first block of the oldest cluster that has started and not finished, or null.
  [[nodiscard]] const Block* oldest() const {
    return resident_.empty() ? nullptr : resident_.front()->blocks().front().get();
  }

  [[nodiscard]] std::vector<SiteCount> site_counts() const;
  /// As StoreEnds.
  [[nodiscard]] std::vector<std::uint64_t> store_ends() const;

 private:
  struct Workers;

  void admit();
  /// Moves on to the first block of a cluster.
  void skip_other_ranks();
  [[nodiscard]] std::vector<Pause> run_side_by_side();

  const LaunchState* launch_;
  Exclusive* exclusive_;
  std::vector<LaunchObserver*> observers_;
  BlockRange blocks_;
  std::uint64_t blocks_started_ = 0;
  std::vector<std::uint64_t> traced_;
  /// How many blocks are resident.
  std::uint64_t width_;
  /// The rounds in which a block has needed memory, since one last finished.
  std::uint32_t waiting_rounds_ = 0;
  std::unique_ptr<Workers> workers_;
  std::vector<std::unique_ptr<Cluster>> resident_;
  std::vector<std::unique_ptr<Cluster>> spare_;
};

}  // namespace wg::engine::cpu
