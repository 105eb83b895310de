// The order that fences give, together with a flag, a lock or a counter: a write there releases what has been fenced,
// and a read of the same word acquires it.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "core/analysis/races/cluster_order.h"
#include "core/analysis/races/grid_order.h"
#include "core/analysis/races/warp_access.h"

namespace wg {

/// The words that an access reaches.
struct FlagWords {
  /// `rank` is of the block whose shared memory it is.
  FlagWords(const WarpAccess& access, std::uint32_t bytes, Space space, std::uint32_t rank);

  std::vector<FlagId> ids;
  bool are_global;
};

/// Of one cluster.
class FlagOrder {
 public:
  /// Both must outlive this. `grid` is changed only for global memory, or if it has no order of blocks.
  FlagOrder(ClusterOrder& order, GridOrder& grid) : order_(&order), grid_(&grid) {}

  void start();

  void fence(Actor warp, FenceScope scope);
  /// A write that others may watch, which gets its time here. With no fence of its own, it still passes on what its
  /// warp has learnt from others.
  void release(Stamp& write, const FlagWords& flags);
  /// A read of what others may have released.
  void acquire(Actor warp, const FlagWords& flags);

 private:
  /// What has been released at each flag, within one block or the cluster.
  class Released {
   public:
    void add(std::span<const FlagId> flags, const SyncClock& clock);
    void tell(std::span<const FlagId> flags, ClusterOrder& order, Actor warp) const;

   private:
    std::unordered_map<FlagId, SyncClock> by_flag_;
    /// Takes their place when there are too many.
    std::optional<SyncClock> at_any_;
  };

  [[nodiscard]] const SyncClock& fenced(FenceScope scope) const { return fenced_[static_cast<std::size_t>(scope)]; }
  /// Leaves only what has been fenced of the actors from `first` up to `end`.
  void keep_fenced(SyncClock& clock, FenceScope scope, Actor first, Actor end) const;
  /// Traces do not tell in which order the blocks of a cluster have come to a flag.
  [[nodiscard]] bool leaves_cluster_to_grid() const { return order_->blocks() > 1 && !grid_->is_in_order(); }

  ClusterOrder* order_;
  GridOrder* grid_;
  /// By FenceScope: what any fence of at least that scope has come after.
  std::array<SyncClock, static_cast<std::size_t>(FenceScope::Grid) + 1> fenced_;
  /// By rank.
  std::vector<Released> in_block_;
  Released in_cluster_;
};

}  // namespace wg
