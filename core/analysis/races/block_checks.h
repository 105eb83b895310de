// Checks the races and the synchronisation of one block. An executor or a trace tells it what the warps do, in an order
// that their barriers and flags allow.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>

#include "core/analysis/races/global_history.h"
#include "core/analysis/races/local_history.h"
#include "core/analysis/races/loose_ends.h"
#include "core/analysis/races/shared_history.h"
#include "core/analysis/races/swept_lines.h"
#include "core/trace/lanes.h"

namespace wg {

class BlockChecks {
 public:
  /// The number of __syncthreads().
  static constexpr std::uint32_t kBlockBarrier = 0;

  /// Whether accesses of one kind to the array at a global address can race. Empty if all can.
  using MayRace = std::function<bool(std::uint64_t address, SiteKind kind)>;

  /// Both must outlive this. A `grid` with an order of blocks changes only when global memory is accessed other than
  /// plainly.
  BlockChecks(const SyncRules& rules, GridOrder& grid) : rules_(&rules), own_cluster_(grid), shared_(rules, hazards) {}
  BlockChecks(const BlockChecks&) = delete;
  BlockChecks& operator=(const BlockChecks&) = delete;

  /// `first_shared_byte` is where the kernel's own shared memory starts.
  void start(std::uint64_t block, Dim3 shape, std::uint64_t first_shared_byte);
  /// For a cluster of several blocks, once all have started. None may start again before all have ended.
  void join(std::span<BlockChecks* const> by_rank);

  /// `hull` holds all of the access.
  void access_shared(std::uint32_t site, std::uint32_t warp, const WarpAccess& lanes, const Hull& hull);
  /// The addresses are those of Space::Cluster.
  void access_cluster(std::uint32_t site, std::uint32_t warp, const WarpAccess& lanes);
  /// An access that cannot race may still set or watch a flag.
  void access_global(std::uint32_t site, std::uint32_t warp, const WarpAccess& lanes, bool may_race = true);
  void access_local(std::uint32_t site, std::uint32_t warp, const WarpAccess& lanes);
  /// A read that was not plain may have seen what has been released since.
  void acquire_again(std::uint32_t site, std::uint32_t warp, const WarpAccess& lanes, Space space);
  void fence(std::uint32_t site, std::uint32_t warp) { sync().flags.fence(actor(warp), (*rules_)[site].fence); }

  /// An arrival, a wait that has ended, a bulk copy or the like.
  void follow(const WarpOperands& operands, const MayRace& may_race = {});
  /// False while what that must come after has not been told.
  [[nodiscard]] bool can_follow(const WarpOperands& operands) const;
  void exit(std::uint32_t warp, LaneMask lanes);

  /// Lanes meet at a __syncwarp, shuffle, vote or the like.
  void meet(std::uint32_t warp, LaneMask lanes, LaneMask live) {
    sync().order.meet(actor(warp), lanes, (live & ~lanes) == 0);
  }
  /// `present` are all the lanes that have met, at this site or another. `members` is the first lane's mask.
  void shuffle(LanesAt at, LaneMask present, LaneMask members, const LaneAddresses& sources);

  /// At a barrier for all threads.
  void arrive_with_all(LanesAt at);
  void pass_with_all();
  /// At a barrier for some warps. Once it is complete, each that waits there passes it.
  void arrive(LanesAt at, std::uint32_t barrier);
  void complete(std::uint32_t barrier);
  void pass(std::uint32_t warp, std::uint32_t barrier);

  /// A thread has trapped or had an access left out, which explains any shared or local memory that is not written.
  void note_fault();

  /// A hazard of the first of the lanes alone.
  void report(Hazard::Kind kind, LanesAt at, std::uint32_t detail);
  void report_unwritten(LanesAt at, std::uint64_t global_address);

  /// As LooseEnds::count(), so far. Only the grid's first block has any.
  [[nodiscard]] std::size_t loose_ends() const { return loose_ends_ ? loose_ends_->count() : 0; }

  /// The caller empties these two. The blocks of a cluster have one log.
  Hazards hazards;
  [[nodiscard]] GlobalLog& log() { return cluster_->log; }

 private:
  /// An access to another block's shared memory.
  struct Visit {
    Stamp stamp;
    Moment moment;
  };

  /// What the blocks of a cluster share.
  struct Cluster {
    explicit Cluster(GridOrder& grid) : sync(grid) {}

    ClusterSync sync;
    GlobalLog log;
    /// By rank.
    std::vector<BlockChecks*> blocks;
    /// The latest of each warp to each rank.
    std::map<std::pair<Actor, std::uint32_t>, Visit> visits;
  };

  /// The phases of a barrier for some warps.
  struct NumberedBarrier {
    SyncClock open;
    SyncClock complete;
  };

  [[nodiscard]] ClusterSync& sync() const { return cluster_->sync; }
  [[nodiscard]] Actor actor(std::uint32_t warp) const { return actor_of(rank_, warp); }
  [[nodiscard, gnu::always_inline]] Stamp stamp_of(std::uint32_t site, std::uint32_t warp,
                                                   Strength strength = Strength::Plain) const {
    const ClusterOrder& order = sync().order;
    return {.block = block_,
            .time = order.now(),
            .site = site,
            .after_barriers = order.barriers_of(actor(warp)),
            .warp = static_cast<std::uint8_t>(warp),
            .rank = static_cast<std::uint8_t>(rank_),
            .strength = strength,
            .acquired = sync().grid.name_of(order.of(actor(warp)))};
  }
  [[nodiscard]] Moment moment_of(LanesAt at, Space space = Space::None, std::uint64_t address = 0) const;
  /// Calls `judge` with the access's stamp, after its release and before its acquire. `rank` has the shared memory.
  template <class Judge>
  void access(std::uint32_t site, std::uint32_t warp, const WarpAccess& lanes, Space space, std::uint32_t rank,
              Judge judge);
  template <class Judge>
  void access_in_order(std::uint32_t site, std::uint32_t warp, const WarpAccess& lanes, Space space, std::uint32_t rank,
                       Judge judge);
  /// Calls `visit` with each rank that an access to Space::Cluster reaches, that part of it, and its hull.
  template <class Visitor>
  void for_each_rank(std::uint32_t site, const WarpAccess& lanes, Visitor visit) const;
  void check_visits();

  // These are in async_checks.cpp.
  void use_barriers(const WarpOperands& operands);
  void copy_in_bulk(const WarpOperands& operands, std::uint32_t lane, const MayRace& may_race);
  void multiply(const WarpOperands& operands);

  const SyncRules* rules_;
  Cluster own_cluster_;
  /// That of the block whose rank is 0.
  Cluster* cluster_ = &own_cluster_;
  std::uint64_t block_ = 0;
  std::uint32_t rank_ = 0;
  std::map<std::uint32_t, NumberedBarrier> barriers_;
  SharedHistory shared_;
  SweptLines swept_;
  LocalHistory local_;
  bool has_fault_ = false;
  std::optional<LooseEnds> loose_ends_;
  /// The first at a barrier that all must reach through one instruction.
  std::optional<Moment> first_arrival_;
};

}  // namespace wg
