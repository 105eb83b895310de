// Accesses to shared memory that go on after their instruction: asynchronous copies, and a warpgroup's products. Such a
// flight ends only at a wait that covers it. That is a wait of its own thread for its group, or of any thread for a
// phase of a barrier in memory.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "core/analysis/matrix/matrix_forms.h"
#include "core/analysis/races/memory_barriers.h"

namespace wg {

/// Those of one cluster.
class Flights {
 public:
  /// Both must outlive this.
  Flights(ClusterOrder& order, const MemoryBarriers& barriers) : order_(&order), barriers_(&barriers) {}

  void start();

  /// A cp.async. It ends with its group, or with a phase that hand_over() gives it to.
  [[nodiscard]] Ticket start_copy(Actor warp, LaneMask lanes);
  /// A st.async or red.async, which ends only in the second way.
  [[nodiscard]] Ticket start_store(Actor warp, LaneMask lanes);
  /// One side of a bulk copy whose bytes count in a phase.
  [[nodiscard]] Ticket start_bulk(Actor warp, std::uint32_t lane, BarrierPhase phase);
  /// The source of a bulk copy that ends with its group.
  [[nodiscard]] Ticket start_bulk(Actor warp, std::uint32_t lane);

  struct Product {
    Ticket ticket = 0;
    /// Whether the warpgroup's other warps have yet to come to it.
    bool is_new = false;
  };

  /// The warps of a warpgroup share each product, so the wait of any one of them ends it.
  [[nodiscard]] Product start_product(Actor warp);
  /// Whether another warp of the warpgroup has started fewer products.
  [[nodiscard]] bool is_ahead_of_warpgroup(Actor warp) const;

  void close_group(Actor warp, LaneMask lanes, WorkKind work);
  /// Ends all but the latest `left` of each lane's groups.
  void await_groups(Actor warp, LaneMask lanes, WorkKind work, std::uint32_t left);
  /// Adds the copies and stores that the warp has started to what it releases.
  void hand_over(Actor warp, SyncClock& releases);

  /// Whether the end of all of it comes before the accesses of all of `warp`, whose knowledge that is.
  [[nodiscard]] bool is_over(Ticket ticket, const Knowledge& knowledge, Actor warp) const;
  /// The lanes of `warp` that come after the end of one lane's part.
  [[nodiscard]] LaneMask lanes_after(Ticket ticket, std::uint32_t lane, const Knowledge& knowledge, Actor warp) const;
  /// Whether all of its lanes have waited for it in that warp.
  [[nodiscard]] bool was_awaited_by(Ticket ticket, Actor warp) const;

  /// Why a flight is not over for a warp that reaches its bytes. Empty where the warp rather means to come before it.
  [[nodiscard]] std::optional<Lapse> lapse(const Stamp& flight, bool writes, Actor warp) const;

 private:
  struct Flight {
    Actor warp = 0;
    /// The lanes that have not waited for its group.
    LaneMask pending = 0;
    /// By warp of the warpgroup: just after the first such wait, or 0.
    std::array<SyncTime, kWarpgroupWarps> awaited{};
    /// The other way for it to end. That is a barrier's phase if `is_bulk`, and else its ticket among its warp's
    /// copies.
    std::optional<BarrierPhase> signal;
    bool is_bulk = false;
    /// How many cp.async instructions its warp had executed before.
    std::uint32_t ordinal = 0;
    /// Why the latest wait for groups has left it out.
    Lapse passed_over = Lapse::NoWait;
  };

  /// A flight that has lanes which have not waited for it.
  struct Member {
    Ticket ticket = 0;
    LaneMask lanes = 0;
    /// By lane: how many groups had been closed before.
    std::array<std::uint32_t, kWarpSize> group{};
  };

  struct Groups {
    std::array<std::uint32_t, kWarpSize> closed{};
    std::vector<Member> members;
  };

  struct Warp {
    /// By WorkKind.
    std::array<Groups, static_cast<std::size_t>(WorkKind::Products) + 1> groups;
    std::optional<Actor> copier;
    /// The latest copy, as long as the next one would end with it.
    Ticket open_copy = 0;
    Ticket handed_over = 0;
    /// How many cp.async instructions it has executed, and how many of them it has waited for.
    std::uint32_t copies = 0;
    std::uint32_t awaited_copies = 0;
    std::uint32_t products = 0;

    [[nodiscard]] Groups& groups_of(WorkKind work) { return groups[static_cast<std::size_t>(work)]; }
  };

  [[nodiscard]] const Flight& flight(Ticket ticket) const { return flights_[ticket - 1]; }
  Ticket add(const Flight& flight);
  void add_to_group(Actor warp, LaneMask lanes, WorkKind work, Ticket ticket);
  void end(Ticket ticket, Actor warp, LaneMask lanes);
  [[nodiscard]] static bool follows_a_wait(const Flight& flight, const Knowledge& knowledge, Actor warp);
  [[nodiscard]] bool is_meant_for(const Flight& flight, Actor warp) const;

  ClusterOrder* order_;
  const MemoryBarriers* barriers_;
  std::vector<Flight> flights_;
  std::vector<Warp> warps_;
  /// By the first warp of each warpgroup.
  std::map<Actor, std::vector<Ticket>> products_;
};

}  // namespace wg
