#include "core/analysis/races/memory_barriers.h"

#include <algorithm>

#include "core/analysis/races/stamp_moment.h"
#include "core/trace/lanes.h"

namespace wg {

void MemoryBarriers::Barrier::end_phase() {
  open.raise(actor, phase + 1);
  over[open_parity()] = open;
  missing_arrivals = count;
  ++phase;
}

void MemoryBarriers::start() {
  barriers_.clear();
  latest_waits_.assign(order_->warps_end(), LatestWait::None);
}

MemoryBarriers::Barrier& MemoryBarriers::barrier_at(ClusterAddress at) {
  const auto [place, is_new] = barriers_.try_emplace(at.bits());
  if (is_new) place->second.actor = order_->new_actor();
  return place->second;
}

void MemoryBarriers::report_early(ClusterAddress at, const Use& initialising, const Use& early, Hazards& hazards) {
  hazards.add({Hazard::Kind::EarlyBarrier, shared_moment(initialising.stamp, initialising.lane, at),
               shared_moment(early.stamp, early.lane, at)});
}

MemoryBarriers::Barrier& MemoryBarriers::use(ClusterAddress at, const BarrierUser& user) {
  Barrier& barrier = barrier_at(at);
  if (!barrier.initialised_by) {
    if (!barrier.used_early_by) barrier.used_early_by = {user.stamp, user.lane};
    return barrier;
  }
  const auto& [stamp, lane] = *barrier.initialised_by;
  const Actor warp = user.stamp.actor();
  const Knowledge& knowledge = order_->of(warp);
  if (!knowledge.follows(stamp.actor(), stamp.time, warp) &&
      (stamp.actor() != warp || !has_lane(knowledge.lanes_after(lane, stamp.time), user.lane))) {
    report_early(at, *barrier.initialised_by, {user.stamp, user.lane}, user.hazards);
  }
  return barrier;
}

void MemoryBarriers::initialise(ClusterAddress at, std::uint32_t count, const BarrierUser& user) {
  Barrier& barrier = barrier_at(at);
  const Use initialising{user.stamp, user.lane};
  if (barrier.used_early_by) {
    report_early(at, initialising, *barrier.used_early_by, user.hazards);
    barrier.used_early_by.reset();
  } else {
    barrier = {.actor = barrier.actor,
               .phase = barrier.phase,
               .first_phase = barrier.phase,
               .count = count,
               .missing_arrivals = count};
  }
  barrier.initialised_by = initialising;
}

BarrierPhase MemoryBarriers::add(ClusterAddress at, const PhaseShare& share, const BarrierUser& user) {
  Barrier& barrier = use(at, user);
  const BarrierPhase phase{barrier.actor, barrier.phase};
  if (share.releases != nullptr) barrier.open.join(*share.releases);
  if (share.arrivals != 0) barrier.tokens[user.stamp.actor()][user.lane] = barrier.phase + 1;
  const bool is_followed = barrier.count > 0;
  if (share.drops && is_followed) barrier.count -= share.arrivals;
  barrier.missing_arrivals -= share.arrivals;
  barrier.missing_bytes += share.bytes;
  if (!is_followed || (barrier.missing_arrivals <= 0 && barrier.missing_bytes == 0)) barrier.end_phase();
  return phase;
}

bool MemoryBarriers::is_initialised(ClusterAddress at) const {
  const auto found = barriers_.find(at.bits());
  return found != barriers_.end() && found->second.initialised_by;
}

bool MemoryBarriers::lets_through(ClusterAddress at, std::optional<std::uint32_t> parity, Actor warp,
                                  std::uint32_t lane) const {
  if (!is_initialised(at)) return false;
  const Barrier& barrier = barriers_.at(at.bits());
  if (barrier.count <= 0) return true;
  if (parity) return *parity % 2 != barrier.open_parity();
  // A thread that has not arrived has got its token from another, which is most likely in its own warp.
  const auto found = barrier.tokens.find(warp);
  if (found == barrier.tokens.end())
    return barrier.phase > barrier.first_phase && barrier.missing_arrivals == barrier.count;
  return barrier.phase >= (found->second[lane] != 0 ? found->second[lane] : std::ranges::max(found->second));
}

void MemoryBarriers::pass(ClusterAddress at, std::optional<std::uint32_t> parity, const BarrierUser& user) {
  const Barrier& barrier = use(at, user);
  const SyncClock& over = barrier.over[parity && barrier.count > 0 ? *parity % 2 : 1 - barrier.open_parity()];
  const Actor warp = user.stamp.actor();
  const SyncTime phases = over.at(barrier.actor);
  const bool is_new = phases != 0 && !order_->of(warp).follows(barrier.actor, phases - 1, warp);
  latest_waits_[warp] = is_new ? LatestWait::NewPhase : LatestWait::KnownPhase;
  order_->learn(warp, over);
}

bool MemoryBarriers::has_spare_bytes(BarrierPhase phase, std::uint32_t rank) const {
  return std::ranges::any_of(barriers_, [&](const auto& entry) {
    const auto& [at, barrier] = entry;
    return barrier.actor == phase.barrier && barrier.phase == phase.number && barrier.missing_bytes < 0 &&
           ClusterAddress::of(at).rank == rank;
  });
}

}  // namespace wg
