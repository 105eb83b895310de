#include "core/analysis/races/shared_history.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "core/analysis/races/stamp_moment.h"

namespace wg {
namespace {

constexpr std::size_t kMaxDeferred = 4096;

/// Of the bytes from `first` on that have a bit in `which`.
bool any_is_set(const std::uint8_t* first, std::uint32_t which) {
  while (which != 0 && first[std::countr_zero(which)] == 0) which &= which - 1;
  return which != 0;
}

}  // namespace

SharedHistory::Deferred::Deferred(const WarpAccess& of, const Stamp& when)
    : stamp(when), lanes(of.lanes), origin(of.origin) {
  std::memcpy(offsets.data(), of.offsets, sizeof offsets);
}

void SharedHistory::start(std::uint64_t first_byte) {
  forget_accesses();
  for (LineHistory& line : lines_) line.forget_values();
  std::ranges::fill(written_, 0);
  first_unwritten_ = first_byte;
}

std::span<LineHistory> SharedHistory::lines_of(const Hull& hull) {
  if (hull.end == 0) return {};
  return {&lines_[hull.begin / LineHistory::kBytes], &lines_[(hull.end - 1) / LineHistory::kBytes] + 1};
}

void SharedHistory::forget_accesses() {
  for (LineHistory& line : lines_of(atomics_)) line.forget_values();
  for (Hull* hull : {&loads_, &stores_, &atomics_}) {
    for (LineHistory& line : lines_of(std::exchange(*hull, {}))) line.forget_accesses();
  }
  deferred_.clear();
}

Hull SharedHistory::keep_flights(const Hull& hull) {
  const Actor warp = actor_of(rank_, 0);
  Hull kept;
  for (LineHistory& line : lines_of(hull)) {
    const std::uint64_t address = (&line - lines_.data()) * LineHistory::kBytes;
    if (line.keep_flights(sync_->flights, sync_->order.of(warp), warp))
      kept.add({address, address + LineHistory::kBytes});
  }
  return kept;
}

void SharedHistory::pass_barrier() {
  // The other blocks of a cluster have not passed it.
  if (sync_->order.blocks() > 1 && rules_->may_reach_other_blocks()) return;
  if (!rules_->has_async_work()) return forget_accesses();
  for (LineHistory& line : lines_of(atomics_)) line.forget_values();
  for (Hull* hull : {&loads_, &stores_, &atomics_}) *hull = keep_flights(*hull);
  deferred_.clear();
}

void SharedHistory::skip_written() {
  const auto rest = std::span(written_).subspan(first_unwritten_);
  const auto* hole = static_cast<const std::uint8_t*>(std::memchr(rest.data(), 0, rest.size()));
  first_unwritten_ = hole != nullptr ? hole - written_.data() : written_.size();
}

void SharedHistory::note_written(const WarpAccess& access, const Hull& hull, const Stamp& stamp) {
  const SyncRule& rule = (*rules_)[stamp.site];
  for (LaneMask rest = access.lanes; rest != 0; rest &= rest - 1) {
    const std::uint32_t lane = std::countr_zero(rest);
    const std::uint64_t address = access.address_of(lane);
    std::uint8_t* written = &written_[address];
    if (rule.needs_value && address + std::countr_zero(rule.used_bytes) >= first_unwritten_ &&
        !any_is_set(written, rule.used_bytes)) {
      const Moment moment = shared_moment(stamp, lane, {rank_, static_cast<std::uint32_t>(address)});
      hazards_->add({Hazard::Kind::UnwrittenRead, moment, moment});
    }
    if (rule.kind != SiteKind::Load) rule.bytes == 4 ? std::memset(written, 1, 4) : std::memset(written, 1, rule.bytes);
  }
  if (rule.kind != SiteKind::Load && hull.begin <= first_unwritten_) skip_written();
}

inline void SharedHistory::make_room(const Hull& hull) {
  if (hull.end <= written_.size()) return;
  lines_.resize(hull.end / LineHistory::kBytes + 1);
  written_.resize(lines_.size() * LineHistory::kBytes);
}

inline bool SharedHistory::meets_others(SiteKind kind, const Hull& hull) {
  const bool meets_deferred =
      (kind != SiteKind::Load && loads_.overlaps(hull)) || (kind != SiteKind::Atomic && atomics_.overlaps(hull));
  if (meets_deferred || deferred_.size() == kMaxDeferred) judge_deferred();
  (kind == SiteKind::Load ? loads_ : kind == SiteKind::Store ? stores_ : atomics_).add(hull);
  return meets_deferred || stores_.overlaps(hull);
}

void SharedHistory::enter(const WarpAccess& access, const Hull& hull, const Stamp& stamp) {
  make_room(hull);
  if (hull.end > first_unwritten_) note_written(access, hull, stamp);
  if (meets_others((*rules_)[stamp.site].kind, hull) || stamp.ticket != 0) return judge(access, stamp);
  deferred_.emplace_back(access, stamp);
}

void SharedHistory::enter(const LineHistory::Sweep& sweep, const Stamp& stamp) {
  const Hull hull{sweep.address, sweep.address + LineHistory::kBytes};
  make_room(hull);
  if (sweep.kind != SiteKind::Load && hull.end > first_unwritten_) {
    for (std::uint32_t byte = 0; byte < LineHistory::kBytes; ++byte)
      written_[sweep.address + byte] |= static_cast<std::uint8_t>(sweep.bytes >> byte & 1);
    if (hull.begin <= first_unwritten_) skip_written();
  }
  meets_others(sweep.kind, hull);
  lines_[sweep.address / LineHistory::kBytes].enter(sweep, query_of(stamp));
}

RaceQuery SharedHistory::query_of(const Stamp& stamp) const {
  const GridOrder* grid = sync_->grid.is_in_order() ? nullptr : &sync_->grid;
  return {*rules_, Space::Shared, stamp, sync_->order.of(stamp.actor()), grid, *hazards_, &sync_->flights, rank_};
}

void SharedHistory::judge(const WarpAccess& access, const Stamp& stamp) {
  const RaceQuery query = query_of(stamp);
  for (LaneMask rest = access.lanes; rest != 0;)
    rest &= ~lines_[access.address_of(std::countr_zero(rest)) / LineHistory::kBytes].enter(access, rest, query);
}

void SharedHistory::judge_deferred() {
  for (const Deferred& each : deferred_) judge({each.lanes, each.origin, each.offsets.data()}, each.stamp);
  deferred_.clear();
}

}  // namespace wg
