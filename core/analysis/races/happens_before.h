// Which accesses are certain to come before which others. Where this is not exact it orders too much, so that it may
// hide a race but never invents one: it does not tell one flag from another, and a fence speaks for its whole warp.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <unordered_map>
#include <vector>

#include "core/analysis/races/sync_rules.h"

namespace wg {

/// How often the warps of a block have synchronised in any way.
using SyncTime = std::uint64_t;

/// For each warp of a block, the time before which its accesses are included.
using WarpTimes = std::array<SyncTime, kWarpSize>;

/// Who made an access, and when.
struct Stamp {
  std::uint64_t block = 0;
  SyncTime time = 0;
  std::uint32_t site = 0;
  std::int32_t after_barriers = 0;
  std::uint8_t warp = 0;
  Strength strength = Strength::Plain;
  /// Whether the warp may have learnt anything from other blocks.
  bool has_acquired = false;
};

/// What comes before the next access of a warp. A copy is cheap, and stays as it is.
class Knowledge {
 public:
  /// Whether an access in the warp's own block comes before those of all its lanes.
  [[nodiscard]] bool follows(const Stamp& earlier, std::uint32_t own_warp) const {
    return earlier.time < (earlier.warp == own_warp ? warp_floor_ : block_floor_) ||
           (details_ && earlier.time < details_->warps[earlier.warp]);
  }
  /// The lanes that come after what a lane of the same warp did at that time. It is one of them.
  [[nodiscard]] LaneMask lanes_after(std::uint32_t lane, SyncTime time) const;
  /// How many of the grid's releases come before.
  [[nodiscard]] std::uint64_t acquired() const { return acquired_; }

 private:
  friend class BlockOrder;

  struct Meeting {
    LaneMask lanes = 0;
    SyncTime time = 0;
  };

  /// Most kernels have none of this.
  struct Details {
    WarpTimes warps{};
    /// Of parts of the warp, since all of it last met. Oldest first.
    std::vector<Meeting> meetings;
  };

  Details& own_details();

  SyncTime block_floor_ = 0;
  SyncTime warp_floor_ = 0;
  std::uint64_t acquired_ = 0;
  std::shared_ptr<Details> details_;
};

/// What blocks have released to each other, by a fence and then a flag or an atomic.
class GridOrder {
 public:
  enum class Blocks {
    /// All of them report their releases and acquires, in the order in which those happen.
    InOrder,
    /// Some of them do, in no order that could be compared.
    Sampled,
  };

  explicit GridOrder(Blocks blocks) : blocks_(blocks) {}

  [[nodiscard]] bool is_sampled() const { return blocks_ == Blocks::Sampled; }

  void release(std::uint64_t block, const WarpTimes& times);
  /// For Knowledge::acquired().
  [[nodiscard]] std::uint64_t acquire() const { return is_sampled() ? UINT64_MAX : count_; }

  /// Whether a release and an acquire lie between two accesses. `acquired` is the second's.
  [[nodiscard]] bool orders(const Stamp& first, const Stamp& second, std::uint64_t acquired) const;

 private:
  struct Release {
    std::uint64_t number = 0;
    WarpTimes times{};
  };

  [[nodiscard]] bool has_released(const Stamp& stamp, std::uint64_t among_first) const;

  Blocks blocks_;
  std::uint64_t count_ = 0;
  std::unordered_map<std::uint64_t, std::vector<Release>> by_block_;
};

class BlockOrder {
 public:
  void start(std::uint64_t block, std::uint32_t warps);

  [[nodiscard]] const Knowledge& of(std::uint32_t warp) const { return warps_[warp].knowledge; }
  [[nodiscard]] Stamp stamp(std::uint32_t site, std::uint32_t warp, Strength strength) const {
    return {
        block_, now_, site, warps_[warp].barriers, static_cast<std::uint8_t>(warp), strength, of(warp).acquired_ != 0};
  }

  /// A __syncwarp or other collective. `is_whole` if no lane that is still live stays away.
  void meet(std::uint32_t warp, LaneMask lanes, bool is_whole);
  /// All threads that are still live pass a barrier.
  void pass_together();
  /// A barrier for some of the warps.
  void arrive(std::uint32_t barrier, std::uint32_t warp);
  void pass(std::uint32_t barrier, std::uint32_t warp);
  /// For Stamp::after_barriers, when a warp leaves a barrier for some of the warps.
  void count_barrier(std::uint32_t warp) { ++warps_[warp].barriers; }

  void fence(std::uint32_t warp, FenceScope scope);
  /// A write that others may watch, which gets its time here. `grid` is null for shared memory.
  void release(Stamp& write, GridOrder* grid);
  /// A read of what others may have released. `grid` is null for shared memory.
  void acquire(std::uint32_t warp, const GridOrder* grid);

 private:
  struct Clock {
    WarpTimes warps{};
    std::uint64_t acquired = 0;

    void join(const Clock& other);
  };

  struct Warp {
    Knowledge knowledge;
    std::int32_t barriers = 0;
  };

  /// All that the warp has done and knows of.
  Clock clock_of(std::uint32_t warp);
  void learn(std::uint32_t warp, const Clock& clock);

  std::uint64_t block_ = 0;
  SyncTime now_ = 0;
  std::vector<Warp> warps_;
  std::map<std::uint32_t, Clock> barriers_;

  struct Flags {
    Clock fenced_in_block;
    Clock fenced_on_device;
    Clock released;
    bool is_new_to_grid = false;
  };

  /// Null until the first fence.
  std::unique_ptr<Flags> flags_;
};

}  // namespace wg
