#include "core/speed/line_cache.h"

namespace wg {

LineCache::Visit LineCache::visit(std::uint64_t line, std::uint32_t sectors, std::size_t round) {
  Visit visit;
  const auto [place, is_new] = places_.try_emplace(line);
  if (is_new) {
    entries_.push_front({.line = line});
    place->second = entries_.begin();
  } else {
    entries_.splice(entries_.begin(), entries_, place->second);
  }
  Entry& entry = entries_.front();
  visit.missed = sectors & ~entry.sectors;
  entry.sectors |= sectors;
  if (visit.missed != 0) entry.filled_in = round;
  visit.is_fresh = entry.filled_in == round;
  if (entries_.size() > capacity_) {
    visit.evicted = entries_.back().line;
    places_.erase(entries_.back().line);
    entries_.pop_back();
  }
  return visit;
}

}  // namespace wg
