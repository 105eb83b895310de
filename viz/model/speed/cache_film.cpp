#include "viz/model/speed/cache_film.h"

#include <algorithm>
#include <bit>
#include <unordered_map>

#include "core/analysis/arrays/elements.h"
#include "core/speed/line_cache.h"
#include "core/speed/request_lines.h"

namespace wg::viz {

CacheFilm::CacheFilm(const Device& device, const Kernel& kernel, const Launch& launch, const BlockTrace& trace)
    : capacity_(SmShare(Hardware(device), launch.begin).lines_of_a_block()),
      is_cut_short_(std::ranges::any_of(trace.warps, &WarpTrace::capped)) {
  struct Known {
    std::uint32_t number = 0;
    std::uint32_t sectors = 0;
    std::optional<std::uint32_t> slot;
  };
  std::unordered_map<std::uint64_t, Known> known;
  LineCache cache(capacity_);
  std::uint32_t slots = 0;
  Visit visit;
  visit_line_requests(kernel, trace, [&](const LineRequest& each) {
    if (each.request.space != Space::Global || each.request.kind != SiteKind::Load) return true;
    for (const LineUse& use : each.lines) {
      if (visits_.size() == kMostVisits) {
        is_cut_short_ = true;
        return false;
      }
      Known& line = known.try_emplace(use.line, Known{static_cast<std::uint32_t>(known.size())}).first->second;
      const LineCache::Visit outcome = cache.visit(use.line, use.sectors, each.event.index);
      if (!line.slot)
        line.slot = outcome.evicted ? std::exchange(known.at(*outcome.evicted).slot, std::nullopt) : slots++;
      visit.slot = line.slot.value_or(0);
      visit.line = line.number;
      visit.array = array_at(launch.arrays, Space::Global, each.request.addresses[std::countr_zero(each.request.mask)]);
      visit.hits = outcome.missed == 0;
      visit.evicts = outcome.evicted.has_value();
      visit.hit_count += visit.hits ? 1 : 0;
      visit.eviction_count += visit.evicts ? 1 : 0;
      visit.line_count = static_cast<std::uint32_t>(known.size());
      visit.fetched_sectors += std::popcount(outcome.missed);
      visit.distinct_sectors += std::popcount(use.sectors & ~line.sectors);
      line.sectors |= use.sectors;
      visits_.push_back(visit);
    }
    return true;
  });
}

std::vector<std::optional<std::size_t>> CacheFilm::latest(std::uint32_t Visit::* place, std::size_t places,
                                                          std::size_t count) const {
  std::vector<std::optional<std::size_t>> all(places);
  for (std::size_t index = 0; index < std::min(count, visits_.size()); ++index) {
    if (visits_[index].*place < places) all[visits_[index].*place] = index;
  }
  return all;
}

}  // namespace wg::viz
