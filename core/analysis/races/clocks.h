// What a warp knows to come before its next access. Within a cluster that is a vector clock; of other clusters, it is
// the flags that the warp has read.
#pragma once

#include <compare>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "core/analysis/races/sync_rules.h"

namespace wg {

/// How often the warps of a cluster have synchronised in any way.
using SyncTime = std::uint64_t;

/// What has a time of its own in a cluster. The warps come first, kWarpSize for each rank. A barrier in memory counts
/// its phases instead, and the copies that a warp hands to such barriers count their tickets.
using Actor = std::uint32_t;

[[nodiscard]] constexpr Actor actor_of(std::uint32_t rank, std::uint32_t warp) { return rank * kWarpSize + warp; }
[[nodiscard]] constexpr std::uint32_t rank_of(Actor warp) { return warp / kWarpSize; }

/// Names an access that goes on after its instruction. They count from 1 in each cluster.
using Ticket = std::uint32_t;

/// A word of global or shared memory that serves as a flag, a lock or a counter.
using FlagId = std::uint64_t;

/// Who made an access, and when.
struct Stamp {
  std::uint64_t block = 0;
  SyncTime time = 0;
  std::uint32_t site = 0;
  std::int32_t after_barriers = 0;
  /// 0 if the access is over with its instruction.
  Ticket ticket = 0;
  std::uint8_t warp = 0;
  std::uint8_t rank = 0;
  Strength strength = Strength::Plain;
  /// As GridOrder::name_of().
  std::uint8_t acquired = 0;

  [[nodiscard]] Actor actor() const { return actor_of(rank, warp); }
};

/// Some of a grid's releases, which are numbered from 1.
class Acquired {
 public:
  /// The releases at a flag, up to one.
  struct Seen {
    FlagId flag = 0;
    std::uint64_t number = 0;

    auto operator<=>(const Seen&) const = default;
  };

  auto operator<=>(const Acquired&) const = default;

  [[nodiscard]] bool empty() const { return floor_ == 0 && flags_.empty(); }
  /// The releases up to this one count at whatever flag. That is what becomes of the oldest of too many flags.
  [[nodiscard]] std::uint64_t floor() const { return floor_; }
  [[nodiscard]] std::span<const Seen> flags() const { return flags_; }

  void add(Seen seen);
  void raise_floor(std::uint64_t number);
  void join(const Acquired& other);

 private:
  std::uint64_t floor_ = 0;
  /// In order, and all above the floor.
  std::vector<Seen> flags_;
};

struct SyncClock {
  /// By actor: the time before which what it has done is included.
  std::vector<SyncTime> times;
  Acquired acquired;

  [[nodiscard]] SyncTime at(Actor actor) const { return actor < times.size() ? times[actor] : 0; }
  [[nodiscard]] bool empty() const { return times.empty() && acquired.empty(); }
  void raise(Actor actor, SyncTime time);
  void join(const SyncClock& other);
};

/// What comes before the next access of a warp. A copy is cheap, and stays as it is.
class Knowledge {
 public:
  /// Whether what an actor of the warp's own cluster did at that time comes before the accesses of all its lanes.
  [[nodiscard]] bool follows(Actor actor, SyncTime time, Actor own) const {
    return (rank_of(actor) == rank_of(own) && time < (actor == own ? warp_floor_ : block_floor_)) ||
           (details_ && time < details_->clock.at(actor));
  }
  /// The lanes that come after what a lane of the same warp did at that time. It is one of them.
  [[nodiscard]] LaneMask lanes_after(std::uint32_t lane, SyncTime time) const;
  /// What it has learnt other than at the block's own barrier. Null for nothing.
  [[nodiscard]] const SyncClock* learnt() const {
    return details_ && !details_->clock.empty() ? &details_->clock : nullptr;
  }

 private:
  friend class ClusterOrder;

  struct Meeting {
    LaneMask lanes = 0;
    SyncTime time = 0;
  };

  /// Most kernels have none of this.
  struct Details {
    SyncClock clock;
    /// Of parts of the warp, since all of it last met. Oldest first.
    std::vector<Meeting> meetings;
  };

  Details& own_details();

  SyncTime block_floor_ = 0;
  SyncTime warp_floor_ = 0;
  std::shared_ptr<Details> details_;
};

}  // namespace wg
