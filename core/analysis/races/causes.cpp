#include "core/analysis/races/causes.h"

#include <algorithm>
#include <numeric>

#include "core/analysis/arrays/elements.h"

namespace wg {
namespace {

using enum Hazard::Kind;
using enum Cause::Pattern;

SourceLine line_of(const Site& site) { return {site.file, site.line}; }

bool share_a_line(const Cause& a, const Cause& b) {
  return std::ranges::any_of(a.lines, [&](SourceLine line) { return b.lines.contains(line); });
}

bool are_of_one_sort(const Cause& a, const Cause& b) {
  return a.shown.kind == b.shown.kind && a.pattern == b.pattern &&
         as_own(a.shown.first).space() == as_own(b.shown.first).space();
}

/// Tells the patterns of races apart.
class Patterns {
 public:
  Patterns(const Hazards& hazards, std::span<const Site> sites) : hazards_(hazards), sites_(sites) {
    for (const Hazard& hazard : hazards.list()) {
      if (!hazard.is_race()) continue;
      rivals_[hazard.first.site()].insert(hazard.second.site());
      rivals_[hazard.second.site()].insert(hazard.first.site());
    }
    std::set<SourceLine> in_turns;
    for (const auto& [update, in_one_request] : hazards.updates()) {
      if (races_for_its_operand(update)) in_turns.insert(line_of(sites[update.store]));
    }
    for (const auto& [update, in_one_request] : hazards.updates()) {
      if (in_one_request || !in_turns.contains(line_of(sites[update.store])))
        counters_.insert({update.load, update.store});
      if (in_one_request) crowded_.insert(update.store);
    }
  }

  [[nodiscard]] Cause::Pattern of(const Hazard& hazard) const {
    const std::uint32_t first = hazard.first.site();
    const std::uint32_t second = hazard.second.site();
    if (hazard.kind == Unawaited || hazard.kind == EarlyBarrier) return MissingOrder;
    if (hazard.kind == Race && hazard.first.space() == Space::Global && (watches_flag(first) || watches_flag(second)))
      return Flag;
    // An earlier read of a counter, as of the place to append at, is cured by what the atomic returns.
    const auto [earlier, later] = std::minmax(first, second);
    const bool is_counted = counters_.contains(earlier) ||
                            (sites_[earlier].kind == SiteKind::Load && sites_[later].kind == SiteKind::Store);
    return hazard.is_race() && counters_.contains(later) && is_counted ? Counter : MissingOrder;
  }

  [[nodiscard]] bool is_within_warps(const Hazard& hazard) const {
    return crowded_.contains(hazard.first.site()) || crowded_.contains(hazard.second.site());
  }

 private:
  [[nodiscard]] bool watches_flag(std::uint32_t site) const {
    if (!sites_[site].only_decides) return false;
    const std::set<std::uint32_t>& writers = rivals_.at(site);
    const std::optional<std::uint64_t> value = hazards_.only_value_of(*writers.begin());
    return value && std::ranges::all_of(writers, [&](auto writer) { return hazards_.only_value_of(writer) == value; });
  }

  /// In a reduction, scan or sort that lacks its barriers, different threads update one element too, each in its own
  /// turn. But what they add comes from the same array, and no atomic would make it ready.
  [[nodiscard]] bool races_for_its_operand(SharedUpdate update) const {
    const auto rivals = rivals_.find(update.store);
    return rivals != rivals_.end() && std::ranges::any_of(rivals->second, [&](std::uint32_t site) {
             return sites_[site].kind == SiteKind::Load && site < update.store && site != update.load;
           });
  }

  const Hazards& hazards_;
  std::span<const Site> sites_;
  std::map<std::uint32_t, std::set<std::uint32_t>> rivals_;
  std::set<std::uint32_t> counters_;
  std::set<std::uint32_t> crowded_;
};

/// Whether one barrier could stand between the two lines of each.
bool straddle_one_place(const Cause& a, const Cause& b) {
  return std::max(*a.lines.begin(), *b.lines.begin()) < std::min(*a.lines.rbegin(), *b.lines.rbegin());
}

/// Each is of one hazard.
bool have_one_cause(const Cause& a, const Cause& b, std::span<const Array> arrays) {
  if (!are_of_one_sort(a, b)) return false;
  if (share_a_line(a, b) || a.shown.kind == AbsentSource) return true;
  if (a.is_racing_error()) return a.pattern == MissingOrder && straddle_one_place(a, b);
  const Moment first = as_own(a.shown.first);
  const std::optional<std::size_t> array = array_at(arrays, first.space(), first.address());
  return first.space() != Space::None && array &&
         array == array_at(arrays, first.space(), as_own(b.shown.first).address());
}

/// A read against a write shows a race better than two writes do.
std::pair<Distance, bool> weight_of(const Hazard& hazard, std::span<const Site> sites) {
  return {hazard.distance(), sites[hazard.first.site()].kind != sites[hazard.second.site()].kind};
}

/// Each of `single` is of one hazard.
std::vector<Cause> joined(std::span<const Cause> single, std::span<const Site> sites, std::span<const Array> arrays) {
  std::vector<Cause> causes;
  std::vector<std::size_t> rest(single.size());
  std::iota(rest.begin(), rest.end(), 0);
  while (!rest.empty()) {
    Cause& cause = causes.emplace_back(single[rest.front()]);
    for (std::vector<std::size_t> open{rest.front()}; !open.empty();) {
      const Cause& member = single[open.back()];
      open.pop_back();
      cause.lines.insert(member.lines.begin(), member.lines.end());
      if (weight_of(member.shown, sites) > weight_of(cause.shown, sites)) cause.shown = member.shown;
      const auto kin = std::ranges::stable_partition(
          rest, [&](std::size_t other) { return !have_one_cause(member, single[other], arrays); });
      open.insert(open.end(), std::make_reverse_iterator(kin.end()), std::make_reverse_iterator(kin.begin()));
      rest.erase(kin.begin(), kin.end());
    }
  }
  return causes;
}

bool explains(const Cause& race, const Cause& other, std::span<const Site> sites) {
  // A barrier that is used too early orders nothing that it was meant to.
  if (race.shown.kind == EarlyBarrier) return other.shown.kind == Unawaited;
  // Whichever of a copy and a read is met first, the missing wait is their cause.
  if (race.shown.kind == Unawaited)
    return share_a_line(race, other) && (other.shown.kind == Race || other.shown.kind == UnwrittenRead);
  if (race.shown.kind != Race || !share_a_line(race, other)) return false;
  if (other.shown.kind == VolatileRace) return true;
  if (race.pattern == Flag) return false;
  // A read that races with the first write may or may not come before it.
  if (other.shown.kind == UnwrittenRead || other.pattern == Flag) return true;
  // Threads that draw the same number from a counter then write to the same place.
  return race.pattern == Counter && other.pattern == MissingOrder && other.shown.kind == Race &&
         other.shown.first.site() == other.shown.second.site() &&
         sites[other.shown.first.site()].kind == SiteKind::Store && std::ranges::includes(race.lines, other.lines);
}

}  // namespace

bool Cause::overlaps(const Cause& other) const { return are_of_one_sort(*this, other) && share_a_line(*this, other); }

std::vector<Cause> causes_of(const Hazards& hazards, std::span<const Site> sites, std::span<const Array> arrays) {
  const Patterns patterns(hazards, sites);
  std::vector<Cause> single;
  for (const Hazard& hazard : hazards.list()) {
    Cause cause{.shown = hazard, .pattern = patterns.of(hazard), .is_within_warps = patterns.is_within_warps(hazard)};
    for (const Moment& moment : {hazard.first, hazard.second}) {
      if (const Site& site = sites[moment.site()]; site.file >= 0) cause.lines.insert(line_of(site));
    }
    if (!cause.lines.empty()) single.push_back(std::move(cause));
  }
  const std::vector<Cause> all = joined(single, sites, arrays);
  const auto stands_alone = [&](const Cause& cause) {
    return std::ranges::none_of(all, [&](const Cause& other) { return explains(other, cause, sites); });
  };
  std::vector<Cause> causes;
  std::ranges::copy_if(all, std::back_inserter(causes), stands_alone);
  return causes;
}

}  // namespace wg
