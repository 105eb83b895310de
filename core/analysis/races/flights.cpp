#include "core/analysis/races/flights.h"

#include <algorithm>
#include <bit>

#include "core/trace/lanes.h"

namespace wg {
namespace {

/// Of a warp that has more, the older half count as awaited. Copies that only barriers wait for pile up like that.
constexpr std::size_t kMaxOpenFlights = 1024;

Actor first_of_warpgroup(Actor warp) { return warp - warp % kWarpgroupWarps; }

}  // namespace

void Flights::start() {
  flights_.clear();
  warps_.assign(order_->warps_end(), {});
  products_.clear();
}

Ticket Flights::add(const Flight& flight) {
  flights_.push_back(flight);
  return static_cast<Ticket>(flights_.size());
}

void Flights::add_to_group(Actor warp, LaneMask lanes, WorkKind work, Ticket ticket) {
  Groups& groups = warps_[warp].groups_of(work);
  if (groups.members.size() == kMaxOpenFlights) {
    const auto kept = groups.members.begin() + kMaxOpenFlights / 2;
    std::for_each(groups.members.begin(), kept, [&](const Member& old) { end(old.ticket, warp, old.lanes); });
    groups.members.erase(groups.members.begin(), kept);
  }
  groups.members.push_back({ticket, lanes, groups.closed});
}

Ticket Flights::start_store(Actor warp, LaneMask lanes) {
  Warp& own = warps_[warp];
  if (!own.copier) own.copier = order_->new_actor();
  const BarrierPhase signal{*own.copier, flights_.size()};
  return add({.warp = warp, .pending = lanes, .signal = signal, .ordinal = own.copies});
}

Ticket Flights::start_copy(Actor warp, LaneMask lanes) {
  Warp& own = warps_[warp];
  if (own.open_copy == 0 || flight(own.open_copy).pending != lanes) {
    own.open_copy = start_store(warp, lanes);
    add_to_group(warp, lanes, WorkKind::Copies, own.open_copy);
  }
  ++own.copies;
  return own.open_copy;
}

Ticket Flights::start_bulk(Actor warp, std::uint32_t lane, BarrierPhase phase) {
  return add({.warp = warp, .pending = 1U << lane, .signal = phase, .is_bulk = true});
}

Ticket Flights::start_bulk(Actor warp, std::uint32_t lane) {
  const Ticket ticket = add({.warp = warp, .pending = 1U << lane, .is_bulk = true});
  add_to_group(warp, 1U << lane, WorkKind::BulkCopies, ticket);
  return ticket;
}

Flights::Product Flights::start_product(Actor warp) {
  std::vector<Ticket>& tickets = products_[first_of_warpgroup(warp)];
  const std::uint32_t nth = warps_[warp].products++;
  const bool is_new = nth == tickets.size();
  if (is_new) tickets.push_back(add({.warp = warp, .pending = ~LaneMask{0}}));
  add_to_group(warp, ~LaneMask{0}, WorkKind::Products, tickets[nth]);
  return {tickets[nth], is_new};
}

bool Flights::is_ahead_of_warpgroup(Actor warp) const {
  const Actor first = first_of_warpgroup(warp);
  return std::any_of(warps_.begin() + first, warps_.begin() + std::min(first + kWarpgroupWarps, order_->warps_end()),
                     [&](const Warp& other) { return other.products < warps_[warp].products; });
}

void Flights::close_group(Actor warp, LaneMask lanes, WorkKind work) {
  Warp& own = warps_[warp];
  own.open_copy = 0;
  for (; lanes != 0; lanes &= lanes - 1) ++own.groups_of(work).closed[std::countr_zero(lanes)];
}

void Flights::end(Ticket ticket, Actor warp, LaneMask lanes) {
  Flight& ended = flights_[ticket - 1];
  ended.pending &= ~lanes;
  if (SyncTime& awaited = ended.awaited[warp % kWarpgroupWarps]; awaited == 0) awaited = order_->now() + 1;
}

void Flights::await_groups(Actor warp, LaneMask lanes, WorkKind work, std::uint32_t left) {
  Warp& own = warps_[warp];
  Groups& groups = own.groups_of(work);
  for (Member& member : groups.members) {
    Flight& awaited = flights_[member.ticket - 1];
    LaneMask ended = 0;
    for (LaneMask rest = member.lanes & lanes; rest != 0; rest &= rest - 1) {
      const std::uint32_t lane = std::countr_zero(rest);
      const std::uint32_t closed_since = groups.closed[lane] - member.group[lane];
      if (closed_since > left) {
        ended |= 1U << lane;
      } else {
        awaited.passed_over = closed_since == 0 ? Lapse::NoCommit : Lapse::GroupsLeft;
      }
    }
    if (ended == 0) continue;
    end(member.ticket, warp, ended);
    member.lanes &= ~ended;
    if (work == WorkKind::Copies) own.awaited_copies = std::max(own.awaited_copies, awaited.ordinal + 1);
  }
  std::erase_if(groups.members, [](const Member& member) { return member.lanes == 0; });
}

void Flights::hand_over(Actor warp, SyncClock& releases) {
  Warp& own = warps_[warp];
  own.open_copy = 0;
  own.handed_over = static_cast<Ticket>(flights_.size());
  if (own.copier) releases.raise(*own.copier, own.handed_over);
}

bool Flights::follows_a_wait(const Flight& flight, const Knowledge& knowledge, Actor warp) {
  for (std::uint32_t nth = 0; nth < kWarpgroupWarps; ++nth) {
    const SyncTime awaited = flight.awaited[nth];
    if (awaited != 0 && knowledge.follows(first_of_warpgroup(flight.warp) + nth, awaited - 1, warp)) return true;
  }
  return false;
}

bool Flights::is_over(Ticket ticket, const Knowledge& knowledge, Actor warp) const {
  const Flight& asked = flight(ticket);
  return (asked.signal && knowledge.follows(asked.signal->barrier, asked.signal->number, warp)) ||
         (asked.pending == 0 && follows_a_wait(asked, knowledge, warp));
}

LaneMask Flights::lanes_after(Ticket ticket, std::uint32_t lane, const Knowledge& knowledge, Actor warp) const {
  const Flight& asked = flight(ticket);
  if (has_lane(asked.pending, lane)) return 0;
  if (follows_a_wait(asked, knowledge, warp)) return ~LaneMask{0};
  const SyncTime awaited = asked.awaited[warp % kWarpgroupWarps];
  return asked.warp == warp && awaited != 0 ? knowledge.lanes_after(lane, awaited - 1) : 0;
}

bool Flights::was_awaited_by(Ticket ticket, Actor warp) const {
  const Flight& asked = flight(ticket);
  return asked.pending == 0 && asked.warp == warp && asked.awaited[warp % kWarpgroupWarps] != 0;
}

/// Warps that copy go through the same code, so one that has made fewer copies is still at the buffer's last contents.
/// So is one that only consumes, if it has just waited for them.
bool Flights::is_meant_for(const Flight& flight, Actor warp) const {
  if (!flight.is_bulk && warps_[warp].copies != 0) return warps_[warp].copies > flight.ordinal;
  if (barriers_->latest_wait(warp) != MemoryBarriers::LatestWait::NewPhase) return true;
  return flight.is_bulk && flight.signal &&
         (!order_->of(warp).follows(flight.signal->barrier, 0, warp) ||
          barriers_->has_spare_bytes(*flight.signal, rank_of(flight.warp)));
}

std::optional<Lapse> Flights::lapse(const Stamp& started, bool writes, Actor warp) const {
  const Flight& asked = flight(started.ticket);
  const bool has_started = started.actor() == warp || order_->of(warp).follows(started.actor(), started.time, warp);
  if (!has_started && !(writes && is_meant_for(asked, warp))) return std::nullopt;
  if (asked.pending == 0) return Lapse::NoBarrier;
  if (asked.signal && (asked.is_bulk || started.ticket <= warps_[asked.warp].handed_over)) {
    if (barriers_->has_spare_bytes(*asked.signal, rank_of(asked.warp))) return Lapse::SpareBytes;
    return barriers_->latest_wait(warp) == MemoryBarriers::LatestWait::KnownPhase ? Lapse::OldPhase : Lapse::NoPhase;
  }
  if (asked.signal && asked.warp != warp && warps_[warp].awaited_copies > asked.ordinal) return Lapse::NoBarrier;
  const bool waits_at_barriers = barriers_->latest_wait(warp) != MemoryBarriers::LatestWait::None;
  return asked.signal && asked.passed_over == Lapse::NoWait && waits_at_barriers ? Lapse::NotHandedOver
                                                                                 : asked.passed_over;
}

}  // namespace wg
