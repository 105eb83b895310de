#include "core/analysis/races/block_checks.h"

#include <bit>
#include <utility>

#include "core/analysis/races/stamp_moment.h"
#include "core/trace/site_traits.h"

namespace wg {

void BlockChecks::start(std::uint64_t block, Dim3 shape, std::uint64_t first_shared_byte) {
  cluster_ = &own_cluster_;
  sync().start(*rules_, shape);
  const bool is_alone = sync().order.blocks() == 1;
  block_ = block;
  rank_ = is_alone ? 0 : sync().grid.clusters().rank_of(block);
  cluster_->blocks.assign(1, this);
  cluster_->visits.clear();
  barriers_.clear();
  shared_.start(first_shared_byte);
  shared_.join(sync(), rank_);
  // Copies and other blocks would take values away unseen.
  loose_ends_ = block == 0 && is_alone && !rules_->has_async_work() ? std::optional(LooseEnds()) : std::nullopt;
  first_arrival_.reset();
  local_.start(warps_in(shape));
  has_fault_ = false;
}

void BlockChecks::join(std::span<BlockChecks* const> by_rank) {
  cluster_ = &by_rank.front()->own_cluster_;
  cluster_->blocks.assign(by_rank.begin(), by_rank.end());
  shared_.join(sync(), rank_);
}

template <class Judge>
[[gnu::noinline]] void BlockChecks::access_in_order(std::uint32_t site, std::uint32_t warp, const WarpAccess& lanes,
                                                    Space space, std::uint32_t rank, Judge judge) {
  const SyncRule& rule = (*rules_)[site];
  if (rule.joins_lanes) sync().order.meet(actor(warp), ~LaneMask{0}, true);
  Stamp stamp = stamp_of(site, warp, rule.strength);
  if (rule.is_async && space != Space::Global) {
    stamp.ticket = rule.copies ? sync().flights.start_copy(actor(warp), lanes.lanes)
                               : sync().flights.start_store(actor(warp), lanes.lanes);
  }
  if (rule.strength == Strength::Plain || rule.is_async || !rules_->has_fences()) {
    judge(stamp);
    if (rule.joins_lanes) sync().order.meet(actor(warp), ~LaneMask{0}, true);
    return;
  }
  const FlagWords flags(lanes, rule.bytes, space, rank);
  sync().flags.fence(actor(warp), rule.fence);
  if (traits_of(rule.kind).writes) sync().flags.release(stamp, flags);
  judge(stamp);
  if (traits_of(rule.kind).reads) sync().flags.acquire(actor(warp), flags);
}

template <class Judge>
void BlockChecks::access(std::uint32_t site, std::uint32_t warp, const WarpAccess& lanes, Space space,
                         std::uint32_t rank, Judge judge) {
  const SyncRule& rule = (*rules_)[site];
  if (rule.joins_lanes || rule.is_async || (rule.strength != Strength::Plain && rules_->has_fences()))
    return access_in_order(site, warp, lanes, space, rank, judge);
  judge(stamp_of(site, warp, rule.strength));
}

void BlockChecks::access_shared(std::uint32_t site, std::uint32_t warp, const WarpAccess& lanes, const Hull& hull) {
  if ((*rules_)[site].used_bytes == 0) return;
  if (loose_ends_) loose_ends_->enter(lanes, (*rules_)[site], warp);
  access(site, warp, lanes, Space::Shared, rank_, [&](const Stamp& stamp) { shared_.enter(lanes, hull, stamp); });
}

template <class Visitor>
void BlockChecks::for_each_rank(std::uint32_t site, const WarpAccess& lanes, Visitor visit) const {
  for (LaneMask rest = lanes.lanes; rest != 0;) {
    const std::uint32_t rank = ClusterAddress::of(lanes.address_of(std::countr_zero(rest))).rank;
    std::array<std::int64_t, kWarpSize> offsets{};
    WarpAccess part{0, 0, offsets.data(), lanes.values, lanes.value_stride};
    Hull hull;
    for (LaneMask others = rest; others != 0; others &= others - 1) {
      const std::uint32_t lane = std::countr_zero(others);
      const ClusterAddress at = ClusterAddress::of(lanes.address_of(lane));
      if (at.rank != rank) continue;
      part.lanes |= 1U << lane;
      offsets[lane] = at.offset;
      hull.add({at.offset, at.offset + (*rules_)[site].bytes});
    }
    rest &= ~part.lanes;
    if (rank < cluster_->blocks.size()) visit(rank, part, hull);
  }
}

void BlockChecks::access_cluster(std::uint32_t site, std::uint32_t warp, const WarpAccess& lanes) {
  const SyncRule& rule = (*rules_)[site];
  if (rule.used_bytes == 0) return;
  // A block that watches a flag stays until it is set.
  const bool needs_block = !rule.is_async && (rule.strength == Strength::Plain || rule.kind != SiteKind::Store);
  for_each_rank(site, lanes, [&](std::uint32_t rank, const WarpAccess& part, const Hull& hull) {
    access(site, warp, part, Space::Shared, rank, [&](const Stamp& stamp) {
      cluster_->blocks[rank]->shared_.enter(part, hull, stamp);
      const std::uint32_t lane = std::countr_zero(part.lanes);
      const ClusterAddress at{rank, static_cast<std::uint32_t>(part.address_of(lane))};
      if (needs_block) cluster_->visits[{actor(warp), rank}] = {stamp, shared_moment(stamp, lane, at)};
    });
  });
}

void BlockChecks::access_global(std::uint32_t site, std::uint32_t warp, const WarpAccess& lanes, bool may_race) {
  access(site, warp, lanes, Space::Global, 0, [&](const Stamp& stamp) {
    if (may_race && (*rules_)[site].used_bytes != 0) log().add(lanes, stamp, sync().order.of(actor(warp)));
  });
}

void BlockChecks::acquire_again(std::uint32_t site, std::uint32_t warp, const WarpAccess& lanes, Space space) {
  const std::uint32_t bytes = (*rules_)[site].bytes;
  if (space != Space::Cluster) return sync().flags.acquire(actor(warp), {lanes, bytes, space, rank_});
  for_each_rank(site, lanes, [&](std::uint32_t rank, const WarpAccess& part, const Hull&) {
    sync().flags.acquire(actor(warp), {part, bytes, Space::Shared, rank});
  });
}

void BlockChecks::exit(std::uint32_t warp, LaneMask lanes) {
  if (!sync().follows_exits(*rules_)) return;
  sync().barrier.exit(actor(warp), lanes);
  if (sync().barrier.have_all_ended()) check_visits();
}

void BlockChecks::check_visits() {
  const ClusterOrder& order = sync().order;
  for (const auto& [key, visit] : std::exchange(cluster_->visits, {})) {
    const Actor first = actor_of(key.second, 0);
    bool is_awaited = false;
    for (Actor warp = first; warp < std::min(first + kWarpSize, order.warps_end()) && !is_awaited; ++warp) {
      const Stamp end = cluster_->blocks[key.second]->stamp_of(visit.stamp.site, warp - first);
      is_awaited = order.of(warp).follows(key.first, visit.stamp.time, warp) ||
                   (!sync().grid.is_in_order() && sync().grid.orders(visit.stamp, end, order.of(warp)));
    }
    if (!is_awaited) hazards.add({Hazard::Kind::EndedBlock, visit.moment, visit.moment});
  }
}

void BlockChecks::note_fault() {
  for (BlockChecks* block : cluster_->blocks) block->shared_.assume_written();
  has_fault_ = true;
}

void BlockChecks::access_local(std::uint32_t site, std::uint32_t warp, const WarpAccess& lanes) {
  const LaneMask unwritten = local_.enter(warp, lanes, (*rules_)[site]);
  if (unwritten == 0 || has_fault_) return;
  const Moment moment = moment_of({site, warp, unwritten}, Space::Local, lanes.address_of(std::countr_zero(unwritten)));
  hazards.add({Hazard::Kind::UnwrittenRead, moment, moment});
}

void BlockChecks::shuffle(LanesAt at, LaneMask present, LaneMask members, const LaneAddresses& sources) {
  if (present == ~LaneMask{0}) return;
  const std::uint32_t first = std::countr_zero(at.lanes);
  LaneMask misled = 0;
  bool is_broadcast = !std::has_single_bit(at.lanes);
  for (LaneMask rest = at.lanes; rest != 0; rest &= rest - 1) {
    const std::uint32_t lane = std::countr_zero(rest);
    if (has_lane(members & ~present, sources[lane])) misled |= 1U << lane;
    is_broadcast = is_broadcast && sources[lane] == sources[first];
  }
  if (is_broadcast && !has_lane(present, sources[first])) misled = at.lanes;
  // When 2, 4, 8 or 16 lanes add up their values, the upper ones fetch what the sum never uses.
  const bool is_tile = std::has_single_bit(static_cast<unsigned>(std::popcount(present)));
  if (misled == 0 || (is_tile && !has_lane(misled, first))) return;
  report(Hazard::Kind::AbsentSource, {at.site, at.warp, misled}, sources[std::countr_zero(misled)]);
}

void BlockChecks::arrive_with_all(LanesAt at) {
  if (!(*rules_)[at.site].is_aligned) return;
  if (!first_arrival_) first_arrival_ = moment_of(at);
  if (first_arrival_->site() != at.site) hazards.add({Hazard::Kind::DifferentBarriers, *first_arrival_, moment_of(at)});
}

void BlockChecks::pass_with_all() {
  sync().order.pass_together(rank_);
  shared_.pass_barrier();
  first_arrival_.reset();
}

void BlockChecks::arrive(LanesAt at, std::uint32_t barrier) {
  barriers_[barrier].open.join(sync().order.clock_of(actor(at.warp)));
  if (!(*rules_)[at.site].waits) sync().order.count_barrier(actor(at.warp));
}

void BlockChecks::complete(std::uint32_t barrier) {
  NumberedBarrier& phases = barriers_[barrier];
  phases.complete = std::exchange(phases.open, {});
}

void BlockChecks::pass(std::uint32_t warp, std::uint32_t barrier) {
  sync().order.learn(actor(warp), barriers_[barrier].complete);
  sync().order.count_barrier(actor(warp));
}

Moment BlockChecks::moment_of(LanesAt at, Space space, std::uint64_t address) const {
  return stamp_moment(stamp_of(at.site, at.warp), std::countr_zero(at.lanes), space, address);
}

void BlockChecks::report(Hazard::Kind kind, LanesAt at, std::uint32_t detail) {
  hazards.add({kind, moment_of(at), moment_of(at), detail});
}

void BlockChecks::report_unwritten(LanesAt at, std::uint64_t global_address) {
  const Moment moment = moment_of(at, Space::Global, global_address);
  hazards.add({Hazard::Kind::UnwrittenRead, moment, moment});
}

}  // namespace wg
