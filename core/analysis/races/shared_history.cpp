#include "core/analysis/races/shared_history.h"

#include <algorithm>
#include <cstring>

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
  pass_barrier();
  for (LineHistory& line : lines_) line.forget_values();
  std::ranges::fill(written_, 0);
  first_unwritten_ = first_byte;
}

std::span<LineHistory> SharedHistory::lines_of(const Hull& hull) {
  if (hull.end == 0) return {};
  return {&lines_[hull.begin / LineHistory::kBytes], &lines_[(hull.end - 1) / LineHistory::kBytes] + 1};
}

void SharedHistory::pass_barrier() {
  for (LineHistory& line : lines_of(atomics_)) line.forget_values();
  for (Hull* hull : {&loads_, &stores_, &atomics_}) {
    for (LineHistory& line : lines_of(std::exchange(*hull, {}))) line.forget_accesses();
  }
  deferred_.clear();
}

void SharedHistory::note_written(const WarpAccess& access, const Hull& hull, const Stamp& stamp) {
  const SyncRule& rule = (*rules_)[stamp.site];
  for (LaneMask rest = access.lanes; rest != 0; rest &= rest - 1) {
    const std::uint32_t lane = std::countr_zero(rest);
    const std::uint64_t address = access.address_of(lane);
    std::uint8_t* written = &written_[address];
    if (rule.needs_value && address + std::countr_zero(rule.used_bytes) >= first_unwritten_ &&
        !any_is_set(written, rule.used_bytes)) {
      const Moment moment(stamp.block, address, stamp.warp * kWarpSize + lane, stamp.site, stamp.after_barriers,
                          Space::Shared);
      hazards_->add({Hazard::Kind::UnwrittenRead, moment, moment});
    }
    if (rule.kind != SiteKind::Load) rule.bytes == 4 ? std::memset(written, 1, 4) : std::memset(written, 1, rule.bytes);
  }
  if (rule.kind == SiteKind::Load || hull.begin > first_unwritten_) return;
  const auto rest = std::span(written_).subspan(first_unwritten_);
  const auto* hole = static_cast<const std::uint8_t*>(std::memchr(rest.data(), 0, rest.size()));
  first_unwritten_ = hole != nullptr ? hole - written_.data() : written_.size();
}

void SharedHistory::enter(const WarpAccess& access, const Hull& hull, const Stamp& stamp) {
  if (hull.end > written_.size()) {
    lines_.resize(hull.end / LineHistory::kBytes + 1);
    written_.resize(lines_.size() * LineHistory::kBytes);
  }
  if (hull.end > first_unwritten_) note_written(access, hull, stamp);

  const SiteKind kind = (*rules_)[stamp.site].kind;
  const bool meets_deferred =
      (kind != SiteKind::Load && loads_.overlaps(hull)) || (kind != SiteKind::Atomic && atomics_.overlaps(hull));
  if (meets_deferred || deferred_.size() == kMaxDeferred) judge_deferred();
  (kind == SiteKind::Load ? loads_ : kind == SiteKind::Store ? stores_ : atomics_).add(hull);
  if (meets_deferred || stores_.overlaps(hull)) return judge(access, stamp);
  deferred_.emplace_back(access, stamp);
}

void SharedHistory::judge(const WarpAccess& access, const Stamp& stamp) {
  const RaceQuery query{*rules_, Space::Shared, stamp, order_->of(stamp.warp), nullptr, *hazards_};
  for (LaneMask rest = access.lanes; rest != 0;)
    rest &= ~lines_[access.address_of(std::countr_zero(rest)) / LineHistory::kBytes].enter(access, rest, query);
}

void SharedHistory::judge_deferred() {
  for (const Deferred& each : deferred_) judge({each.lanes, each.origin, each.offsets.data()}, each.stamp);
  deferred_.clear();
}

}  // namespace wg
