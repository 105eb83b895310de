// Follows the barriers that a cluster keeps in shared memory, as mbarrier instructions, cuda::barrier and
// cuda::pipeline use them. Each is simulated, so that a wait comes after the arrivals and the bytes of just the phases
// that are over. Bytes count when their copy starts: no correct program can tell that from a later time.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "core/analysis/races/cluster_order.h"
#include "core/analysis/races/hazards.h"
#include "core/trace/cluster_address.h"

namespace wg {

/// A thread that uses a barrier.
struct BarrierUser {
  Stamp stamp;
  std::uint32_t lane = 0;
  /// Gets a use that need not come after the barrier's initialisation.
  Hazards& hazards;
};

/// What one thread adds to the open phase.
struct PhaseShare {
  std::uint32_t arrivals = 0;
  /// Positive for bytes that are expected, and negative for those that come.
  std::int64_t bytes = 0;
  /// Whether later phases do without these arrivals.
  bool drops = false;
  /// What those who wait for the phase then come after. Null for nothing.
  const SyncClock* releases = nullptr;
};

/// One phase of one barrier. It is over for a warp that follows this time of this actor.
struct BarrierPhase {
  Actor barrier = 0;
  SyncTime number = 0;
};

class MemoryBarriers {
 public:
  /// `order` must outlive this.
  explicit MemoryBarriers(ClusterOrder& order) : order_(&order) {}

  void start();

  void initialise(ClusterAddress at, std::uint32_t count, const BarrierUser& user);
  BarrierPhase add(ClusterAddress at, const PhaseShare& share, const BarrierUser& user);

  [[nodiscard]] bool is_initialised(ClusterAddress at) const;
  /// A wait with no parity has a token, which is taken to be that of the thread's latest arrival.
  [[nodiscard]] bool lets_through(ClusterAddress at, std::optional<std::uint32_t> parity, Actor warp,
                                  std::uint32_t lane) const;
  void pass(ClusterAddress at, std::optional<std::uint32_t> parity, const BarrierUser& user);

  /// What a warp's latest wait was good for.
  enum class LatestWait : std::uint8_t { None, NewPhase, KnownPhase };

  [[nodiscard]] LatestWait latest_wait(Actor warp) const { return latest_waits_[warp]; }
  /// Whether it is the open phase of a barrier of that block, and has got more bytes than it was told to expect.
  [[nodiscard]] bool has_spare_bytes(BarrierPhase phase, std::uint32_t rank) const;

 private:
  struct Use {
    Stamp stamp;
    std::uint32_t lane = 0;
  };

  struct Barrier {
    Actor actor = 0;
    /// The number of the open phase, and of the first since it was last initialised.
    SyncTime phase = 0;
    SyncTime first_phase = 0;
    /// 0 if it is not known. Each wait then comes after all that has arrived.
    std::int64_t count = 0;
    std::int64_t missing_arrivals = 0;
    std::int64_t missing_bytes = 0;
    SyncClock open;
    /// The latest even and the latest odd phase that are over.
    std::array<SyncClock, 2> over;
    /// By warp and lane: the phase that follows the one of the thread's latest arrival, or 0.
    std::map<Actor, std::array<SyncTime, kWarpSize>> tokens;
    std::optional<Use> initialised_by;
    /// The first use while it was not initialised.
    std::optional<Use> used_early_by;

    [[nodiscard]] std::uint32_t open_parity() const { return (phase - first_phase) % 2; }
    void end_phase();
  };

  Barrier& barrier_at(ClusterAddress at);
  Barrier& use(ClusterAddress at, const BarrierUser& user);
  static void report_early(ClusterAddress at, const Use& initialising, const Use& early, Hazards& hazards);

  ClusterOrder* order_;
  std::map<std::uint32_t, Barrier> barriers_;
  std::vector<LatestWait> latest_waits_;
};

}  // namespace wg
