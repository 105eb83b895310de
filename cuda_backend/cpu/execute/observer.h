// How a check follows a launch. The executor tells observers what the warps do, and knows none of them by name.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/analysis/races/block_checks.h"
#include "cuda_backend/cpu/execute/access/global_view.h"

namespace wg::engine::cpu {

struct BlockState;
class ObservedAccess;

/// Bytes side by side in global memory that a bulk copy reads or writes.
struct CopiedBytes {
  const RegionUse& use;
  /// Ordered where the copy joins its bytes with those that are there.
  AccessKind kind = AccessKind::Load;
  std::uint64_t address = 0;
  std::uint32_t bytes = 0;
  std::uint32_t thread = 0;
};

/// Follows one block after another. Those of other blocks are called at the same time, on other cores.
class BlockObserver {
 public:
  virtual ~BlockObserver() = default;

  /// Whether it wants the accesses to shared, local or constant memory, or to Space::Cluster. Asked once.
  [[nodiscard]] virtual bool watches(Space /*space*/) const { return false; }
  /// Whether it wants the block's accesses of one kind to a region of global memory. Asked before the first of them.
  /// Those that nobody wants cost nothing.
  [[nodiscard]] virtual bool subscribes(const RegionUse& /*use*/, AccessKind /*kind*/) { return false; }

  virtual void start() {}
  /// In a cluster of several blocks, once all have started: the observers that the same LaunchObserver made for them.
  /// They run on one core, and none starts again before all have ended.
  virtual void join_cluster(std::span<BlockObserver* const> /*by_rank*/) {}
  /// Before a store or an atomic, and after a load from global memory. Lanes with a bad address are left out.
  virtual void access(const ObservedAccess& /*access*/) {}
  /// At an Arrive, Wait, Upkeep, BulkCopy or Matrix site, with what a trace has of it. Each of the 32 lanes has an
  /// equal share of `words`, which may be empty for a matrix instruction of one warp. A wait has the lanes that it lets
  /// through.
  virtual void operands(LanesAt /*at*/, const LaneAddresses& /*addresses*/, std::span<const std::uint32_t> /*words*/) {}
  /// For each row of a bulk copy, in a region to which it has subscribed.
  virtual void copy(const CopiedBytes& /*row*/) {}
  virtual void exit(std::uint32_t /*warp*/, LaneMask /*lanes*/) {}
  /// A thread has trapped, or had an access left out.
  virtual void fault() {}
  virtual void fence(LanesAt /*at*/) {}
  /// Lanes meet at a __syncwarp, shuffle, vote or the like.
  virtual void meet(std::uint32_t /*warp*/, LaneMask /*present*/, LaneMask /*live*/) {}
  /// Lanes come to such a meeting with a mask, `members`, that leaves themselves out.
  virtual void outside_mask(LanesAt /*at*/, LaneMask /*members*/) {}
  /// As BlockChecks::shuffle().
  virtual void shuffle(LanesAt /*at*/, LaneMask /*present*/, LaneMask /*members*/, const LaneAddresses& /*sources*/) {}
  /// At a barrier for all threads.
  virtual void arrive_with_all(LanesAt /*at*/) {}
  virtual void pass_with_all() {}
  /// At a barrier for some warps. Once it is complete, each that waits there passes it.
  virtual void arrive(LanesAt /*at*/, std::uint32_t /*barrier*/) {}
  virtual void complete(std::uint32_t /*barrier*/) {}
  virtual void pass(std::uint32_t /*warp*/, std::uint32_t /*barrier*/) {}

  /// After each round, for one block at a time and in the order in which their stores take effect. Only here may it
  /// change what blocks share, unless that is made for many cores.
  virtual void end_round() {}
};

class LaunchObserver {
 public:
  virtual ~LaunchObserver() = default;

  /// `block` outlives the result.
  [[nodiscard]] virtual std::unique_ptr<BlockObserver> for_block(BlockState& block) = 0;
};

/// All that follow one block.
class BlockObservers {
 public:
  /// There may be as many as ObserverSet has bits.
  BlockObservers(std::span<LaunchObserver* const> observers, BlockState& block);

  [[nodiscard]] bool empty() const { return all_.empty(); }

  template <class... Parameters, class... Arguments>
  void tell(void (BlockObserver::*event)(Parameters...), const Arguments&... arguments) const {
    for (const auto& observer : all_) (*observer.*event)(arguments...);
  }

  [[nodiscard]] ObserverSet watching(Space space) const { return by_space_[static_cast<std::size_t>(space)]; }
  [[nodiscard]] ObserverSet watching(RegionUse& use, AccessKind kind) const {
    std::optional<ObserverSet>& known = use.observers[static_cast<std::size_t>(kind)];
    if (!known) known = ask(use, kind);
    return *known;
  }
  void tell(ObserverSet some, const ObservedAccess& access) const {
    for (unsigned rest = some; rest != 0; rest &= rest - 1) all_[std::countr_zero(rest)]->access(access);
  }
  void tell(ObserverSet some, const CopiedBytes& row) const {
    for (unsigned rest = some; rest != 0; rest &= rest - 1) all_[std::countr_zero(rest)]->copy(row);
  }

  /// Introduces the observers of a cluster's blocks to each other.
  static void join(std::span<const BlockObservers* const> by_rank);

 private:
  [[nodiscard]] ObserverSet ask(const RegionUse& use, AccessKind kind) const;

  std::vector<std::unique_ptr<BlockObserver>> all_;
  std::array<ObserverSet, static_cast<std::size_t>(Space::MAX) + 1> by_space_{};
};

}  // namespace wg::engine::cpu
