// The part of BlockChecks that follows sites with operands: groups of copies, barriers in memory, bulk copies and
// products.
#include <bit>

#include "core/analysis/matrix/shared_tile.h"
#include "core/analysis/races/block_checks.h"
#include "core/trace/operands.h"

namespace wg {
namespace {

/// Of a role at a barrier in memory. `word` is the lane's.
PhaseShare share_of(const SyncRule& rule, std::uint32_t word, const SyncClock& releases) {
  if (rule.role == SyncRole::ExpectBytes) return {.bytes = word};
  PhaseShare share{.drops = rule.drops, .releases = &releases};
  if (rule.role == SyncRole::Arrive) share.arrivals = word;
  if (rule.role == SyncRole::ArriveAndExpectBytes || rule.role == SyncRole::ArriveAfterCopies) share.arrivals = 1;
  if (rule.role == SyncRole::ArriveAndExpectBytes) share.bytes = word;
  if (rule.role == SyncRole::BringBytes) share.bytes = -std::int64_t{word};
  return share;
}

std::optional<std::uint32_t> parity_of(const SyncRule& rule, std::uint32_t word) {
  return rule.role == SyncRole::AwaitParity ? std::optional(word) : std::nullopt;
}

bool awaits_phase(const SyncRule& rule) {
  return rule.role == SyncRole::AwaitParity || rule.role == SyncRole::AwaitToken;
}

/// A load fills in what lies outside its tensor, and a store leaves it out.
void add_shared_side(SweptLines& swept, const CopiedRows& rows, std::uint32_t start, bool is_store) {
  const std::uint32_t swizzle = rows.map().swizzle_bytes;
  for (std::uint32_t index = 0; index < rows.size(); ++index) {
    const CopiedRow row = rows[index];
    const std::uint32_t from = start + row.shared_offset + (is_store ? row.inside_from : 0);
    const std::uint32_t end = from + (is_store ? row.inside_bytes : row.bytes);
    for (std::uint32_t at = from, next = 0; at < end; at = next) {
      next = swizzle == 0 ? end : std::min(end, at - at % kSwizzlePieceBytes + kSwizzlePieceBytes);
      swept.add(swizzled(at, swizzle), next - at);
    }
  }
}

}  // namespace

void BlockChecks::follow(const WarpOperands& operands, const MayRace& may_race) {
  const SyncRule& rule = (*rules_)[operands.at.site];
  const Actor warp = actor(operands.at.warp);
  const LaneMask lanes = operands.at.lanes;
  if (lanes == 0) return;
  if (rule.joins_lanes) sync().order.meet(warp, ~LaneMask{0}, true);
  switch (rule.role) {
    case SyncRole::None:
      return;
    case SyncRole::CloseGroup:
      return sync().flights.close_group(warp, lanes, rule.work);
    case SyncRole::AwaitGroups:
      sync().flights.await_groups(warp, lanes, rule.work, operands.word_of(std::countr_zero(lanes)));
      if (rule.joins_lanes) sync().order.meet(warp, ~LaneMask{0}, true);
      return;
    case SyncRole::ArriveInCluster:
      return sync().barrier.arrive(warp, lanes);
    case SyncRole::AwaitCluster:
      return sync().barrier.pass(warp, lanes);
    case SyncRole::Initialise:
    case SyncRole::Arrive:
    case SyncRole::ArriveAndExpectBytes:
    case SyncRole::ExpectBytes:
    case SyncRole::BringBytes:
    case SyncRole::ArriveAfterCopies:
    case SyncRole::HoldForCopies:
    case SyncRole::AwaitParity:
    case SyncRole::AwaitToken:
      return use_barriers(operands);
    case SyncRole::CopyIn:
    case SyncRole::CopyOut:
    case SyncRole::CopyAcross:
      for (LaneMask rest = lanes; rest != 0; rest &= rest - 1) copy_in_bulk(operands, std::countr_zero(rest), may_race);
      return;
    case SyncRole::WarpgroupProduct:
      return multiply(operands);
  }
}

bool BlockChecks::can_follow(const WarpOperands& operands) const {
  const SyncRule& rule = (*rules_)[operands.at.site];
  const Actor warp = actor(operands.at.warp);
  if (operands.at.lanes == 0) return true;
  if (rule.role == SyncRole::AwaitCluster) return sync().barrier.lets_through(warp, operands.at.lanes);
  if (rule.role == SyncRole::AwaitGroups)
    return rule.work != WorkKind::Products || !sync().flights.is_ahead_of_warpgroup(warp);
  if (rule.role <= SyncRole::Initialise || rule.role > SyncRole::AwaitToken) return true;
  const MemoryBarriers& barriers = sync().memory_barriers;
  for (LaneMask rest = operands.at.lanes; rest != 0; rest &= rest - 1) {
    const std::uint32_t lane = std::countr_zero(rest);
    const ClusterAddress at = ClusterAddress::of(operands.addresses[lane]);
    if (awaits_phase(rule) ? !barriers.lets_through(at, parity_of(rule, operands.word_of(lane)), warp, lane)
                           : !barriers.is_initialised(at))
      return false;
  }
  return true;
}

void BlockChecks::use_barriers(const WarpOperands& operands) {
  const SyncRule& rule = (*rules_)[operands.at.site];
  const Actor warp = actor(operands.at.warp);
  MemoryBarriers& barriers = sync().memory_barriers;
  BarrierUser user{stamp_of(operands.at.site, operands.at.warp), 0, hazards};
  SyncClock releases;
  if (!awaits_phase(rule) && rule.role != SyncRole::Initialise && rule.role != SyncRole::ExpectBytes)
    releases = sync().order.clock_of(warp);
  if (rule.role == SyncRole::BringBytes || rule.role == SyncRole::ArriveAfterCopies ||
      rule.role == SyncRole::HoldForCopies)
    sync().flights.hand_over(warp, releases);
  std::optional<std::pair<std::uint64_t, std::uint32_t>> passed;
  for (LaneMask rest = operands.at.lanes; rest != 0; rest &= rest - 1) {
    user.lane = std::countr_zero(rest);
    const ClusterAddress at = ClusterAddress::of(operands.addresses[user.lane]);
    const std::uint32_t word = operands.word_of(user.lane);
    if (rule.role == SyncRole::Initialise) {
      barriers.initialise(at, word, user);
    } else if (!awaits_phase(rule)) {
      barriers.add(at, share_of(rule, word, releases), user);
    } else if (const std::pair wait(operands.addresses[user.lane], word); std::exchange(passed, wait) != wait) {
      barriers.pass(at, parity_of(rule, word), user);
    }
  }
}

void BlockChecks::copy_in_bulk(const WarpOperands& operands, std::uint32_t lane, const MayRace& may_race) {
  const SyncRule& rule = (*rules_)[operands.at.site];
  const Actor warp = actor(operands.at.warp);
  const auto copy = operands_in<TracedCopy>(operands.words_of(lane));
  const CopiedRows rows(copy);
  const ClusterAddress place = ClusterAddress::of(operands.addresses[lane]);
  const SiteKind writing = rule.strength == Strength::Atomic ? SiteKind::Atomic : SiteKind::Store;
  const auto stamp_for = [&](SiteKind kind) {
    return stamp_of(operands.at.site, operands.at.warp, kind == SiteKind::Atomic ? Strength::Atomic : Strength::Plain);
  };
  const auto sweep = [&](ClusterAddress at, SiteKind kind, Ticket ticket) {
    if (at.rank >= cluster_->blocks.size()) return;
    Stamp stamp = stamp_for(kind);
    stamp.ticket = ticket;
    add_shared_side(swept_, rows, at.offset, kind == SiteKind::Load);
    SharedHistory& memory = cluster_->blocks[at.rank]->shared_;
    swept_.take(kind, lane, [&](const LineHistory::Sweep& line) { memory.enter(line, stamp); });
  };

  // In global memory, a copy counts as over when it starts.
  const SiteKind global_kind = rule.role == SyncRole::CopyOut ? writing : SiteKind::Load;
  bool is_asked = !may_race;
  for (std::uint32_t index = 0; rule.role != SyncRole::CopyAcross && index < rows.size(); ++index) {
    const CopiedRow row = rows[index];
    if (row.inside_bytes == 0) continue;
    if (!std::exchange(is_asked, true) && !may_race(row.address, global_kind)) break;
    log().add({row.address, row.address + row.inside_bytes}, global_kind, lane, stamp_for(global_kind),
              sync().order.of(warp));
  }
  if (rule.role == SyncRole::CopyOut) return sweep(place, SiteKind::Load, sync().flights.start_bulk(warp, lane));

  const BarrierUser user{stamp_for(SiteKind::Load), lane, hazards};
  const SyncClock releases = sync().order.clock_of(warp);
  const PhaseShare share{.bytes = -static_cast<std::int64_t>(rows.bytes()), .releases = &releases};
  const auto deliver = [&](ClusterAddress to, ClusterAddress barrier) {
    const Ticket ticket = sync().flights.start_bulk(warp, lane, sync().memory_barriers.add(barrier, share, user));
    if (rule.role == SyncRole::CopyAcross) sweep(ClusterAddress::of(copy.other), SiteKind::Load, ticket);
    sweep(to, writing, ticket);
  };
  const ClusterAddress barrier = ClusterAddress::of(copy.barrier);
  if (copy.multicast == 0) deliver(place, barrier);
  for (std::uint32_t ranks = copy.multicast; ranks != 0; ranks &= ranks - 1) {
    const std::uint32_t rank = std::countr_zero(ranks);
    deliver({rank, place.offset}, {rank, barrier.offset});
  }
}

void BlockChecks::multiply(const WarpOperands& operands) {
  const std::uint32_t lane = std::countr_zero(operands.at.lanes);
  const ProductForm& form = rules_->product_at(operands.at.site);
  const auto product = operands_in<TracedProduct>(operands.words_of(lane));
  const Flights::Product flight = sync().flights.start_product(actor(operands.at.warp));
  const auto add = [this](std::uint32_t address, std::uint32_t, std::uint32_t) {
    swept_.add(address, kSwizzlePieceBytes);
  };
  // Each warp has its own rows of A. The first to come reads B for all.
  if (product.a_is_shared != 0)
    tile_of_a(form, product).for_each_piece(operands.at.warp % kWarpgroupWarps * form.a.rows, form.a.rows, form.k, add);
  if (flight.is_new) tile_of_b(form, product).for_each_piece(0, form.n, form.k, add);
  Stamp stamp = stamp_of(operands.at.site, operands.at.warp);
  stamp.ticket = flight.ticket;
  swept_.take(SiteKind::Load, lane, [&](const LineHistory::Sweep& line) { shared_.enter(line, stamp); });
}

}  // namespace wg
