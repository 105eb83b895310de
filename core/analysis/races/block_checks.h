// Checks the races and the synchronisation of one block. An executor or a trace tells it what the warps do, in an order
// that their barriers and flags allow.
#pragma once

#include <cstdint>
#include <optional>

#include "core/analysis/races/global_history.h"
#include "core/analysis/races/local_history.h"
#include "core/analysis/races/loose_ends.h"
#include "core/analysis/races/shared_history.h"
#include "core/trace/lanes.h"

namespace wg {

/// Some lanes of a warp at a site.
struct LanesAt {
  std::uint32_t site = 0;
  std::uint32_t warp = 0;
  LaneMask lanes = 0;
};

class BlockChecks {
 public:
  /// The number of __syncthreads().
  static constexpr std::uint32_t kBlockBarrier = 0;

  /// Both must outlive this. `grid` is used only when global memory is accessed other than plainly.
  BlockChecks(const SyncRules& rules, GridOrder& grid)
      : rules_(&rules), grid_(&grid), shared_(rules, order_, hazards) {}
  BlockChecks(const BlockChecks&) = delete;
  BlockChecks& operator=(const BlockChecks&) = delete;

  /// `first_shared_byte` is where the kernel's own shared memory starts.
  void start(std::uint64_t block, std::uint32_t warps, std::uint64_t first_shared_byte);

  /// `hull` holds all of the access.
  void access_shared(std::uint32_t site, std::uint32_t warp, const WarpAccess& lanes, const Hull& hull);
  /// `lanes` is null if the access cannot race, though it may still set or watch a flag.
  void access_global(std::uint32_t site, std::uint32_t warp, const WarpAccess* lanes);
  void access_local(std::uint32_t site, std::uint32_t warp, const WarpAccess& lanes);
  /// The warp's latest read that was not plain may have seen what has been released since.
  void acquire_again(std::uint32_t warp, Space space) {
    order_.acquire(warp, space == Space::Global ? grid_ : nullptr);
  }
  void fence(std::uint32_t site, std::uint32_t warp) { order_.fence(warp, (*rules_)[site].fence); }

  /// Lanes meet at a __syncwarp, shuffle, vote or the like.
  void meet(std::uint32_t warp, LaneMask lanes, LaneMask live) { order_.meet(warp, lanes, (live & ~lanes) == 0); }
  /// `present` are all the lanes that have met, at this site or another. `members` is the first lane's mask.
  void shuffle(LanesAt at, LaneMask present, LaneMask members, const LaneAddresses& sources);

  /// At a barrier for all threads.
  void arrive_with_all(LanesAt at);
  void pass_with_all();
  /// At a barrier for some warps. Each that waits there then passes it.
  void arrive(LanesAt at, std::uint32_t barrier);
  void pass(std::uint32_t warp, std::uint32_t barrier);

  /// A thread has trapped or had an access left out, which explains any shared or local memory that is not written.
  void note_fault() {
    shared_.assume_written();
    has_fault_ = true;
  }

  /// A hazard of the first of the lanes alone.
  void report(Hazard::Kind kind, LanesAt at, std::uint32_t detail);
  void report_unwritten(LanesAt at, std::uint64_t global_address);

  /// As LooseEnds::count(), so far. Only the grid's first block has any.
  [[nodiscard]] std::size_t loose_ends() const { return loose_ends_ ? loose_ends_->count() : 0; }

  /// The caller empties these two.
  Hazards hazards;
  GlobalLog log;

 private:
  [[nodiscard]] Moment moment_of(LanesAt at, Space space = Space::None, std::uint64_t address = 0) const;
  /// Calls `judge` with the access's stamp, after its release and before its acquire.
  template <class Judge>
  void access(std::uint32_t site, std::uint32_t warp, GridOrder* grid, Judge judge);

  const SyncRules* rules_;
  GridOrder* grid_;
  BlockOrder order_;
  SharedHistory shared_;
  LocalHistory local_;
  bool has_fault_ = false;
  std::optional<LooseEnds> loose_ends_;
  /// The first at a barrier that all must reach through one instruction.
  std::optional<Moment> first_arrival_;
};

}  // namespace wg
