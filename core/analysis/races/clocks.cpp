#include "core/analysis/races/clocks.h"

#include <algorithm>

namespace wg {
namespace {

constexpr std::size_t kMaxSeenFlags = 32;

}  // namespace

void Acquired::add(Seen seen) {
  if (seen.number <= floor_) return;
  const auto place = std::ranges::lower_bound(flags_, seen.flag, {}, &Seen::flag);
  if (place != flags_.end() && place->flag == seen.flag) {
    place->number = std::max(place->number, seen.number);
    return;
  }
  flags_.insert(place, seen);
  if (flags_.size() > kMaxSeenFlags) raise_floor(std::ranges::min(flags_, {}, &Seen::number).number);
}

void Acquired::raise_floor(std::uint64_t number) {
  if (number <= floor_) return;
  floor_ = number;
  std::erase_if(flags_, [number](const Seen& seen) { return seen.number <= number; });
}

void Acquired::join(const Acquired& other) {
  raise_floor(other.floor_);
  for (const Seen& seen : other.flags_) add(seen);
}

void SyncClock::raise(Actor actor, SyncTime time) {
  if (actor >= times.size()) times.resize(actor + 1);
  times[actor] = std::max(times[actor], time);
}

void SyncClock::join(const SyncClock& other) {
  if (other.times.size() > times.size()) times.resize(other.times.size());
  for (std::size_t actor = 0; actor < other.times.size(); ++actor)
    times[actor] = std::max(times[actor], other.times[actor]);
  acquired.join(other.acquired);
}

LaneMask Knowledge::lanes_after(std::uint32_t lane, SyncTime time) const {
  LaneMask reached = 1U << lane;
  if (!details_) return reached;
  for (const Meeting& meeting : details_->meetings) {
    if (time < meeting.time && (meeting.lanes & reached) != 0) reached |= meeting.lanes;
  }
  return reached;
}

Knowledge::Details& Knowledge::own_details() {
  if (details_.use_count() != 1) details_ = std::make_shared<Details>(details_ ? *details_ : Details{});
  return *details_;
}

}  // namespace wg
