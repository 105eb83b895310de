#include "core/analysis/races/grid_order.h"

#include <algorithm>

namespace wg {
namespace {

/// After that many releases or flags, one flag is as good as another.
constexpr std::uint64_t kMaxFlagReleases = std::uint64_t{1} << 16;
/// After that many, whatever any block has done counts as released.
constexpr std::uint64_t kMaxReleases = std::uint64_t{1} << 17;
constexpr std::uint64_t kEveryRelease = UINT64_MAX;
/// Stands for every release, once the other names are taken.
constexpr std::uint8_t kLastName = UINT8_MAX;

}  // namespace

bool GridOrder::tells_flags_apart() const {
  return blocks_ != Blocks::Sampled && count_ - count_in_all_ < kMaxFlagReleases && flags_.size() < kMaxFlagReleases &&
         count_in_all_ <= kMaxReleases;
}

bool GridOrder::append(std::vector<Release>& list, std::span<const SyncTime> times) {
  const std::span<const SyncTime> before = list.empty() ? std::span<const SyncTime>() : list.back().times;
  const auto earlier = [before](std::size_t warp) { return warp < before.size() ? before[warp] : 0; };
  std::size_t warp = 0;
  while (warp < times.size() && times[warp] <= earlier(warp)) ++warp;
  if (warp == times.size()) return false;
  std::vector<SyncTime> joined(before.begin(), before.end());
  joined.resize(std::max(joined.size(), times.size()));
  for (; warp < times.size(); ++warp) joined[warp] = std::max(joined[warp], times[warp]);
  list.push_back({++count_, std::move(joined)});
  return true;
}

void GridOrder::release(std::uint64_t block, std::span<const FlagId> flags, const SyncClock& clock, FenceScope scope) {
  const bool has_times = std::ranges::any_of(clock.times, [](SyncTime time) { return time != 0; });
  if ((!has_times && clock.acquired.empty()) || count_in_all_ > kMaxReleases) return;
  Releases& releases = (scope == FenceScope::Grid ? to_grid_ : to_cluster_)[clusters_.beside(block, 0)];
  if (append(releases.all, clock.times)) ++count_in_all_;
  behind_.clear();
  if (!tells_flags_apart()) return;
  for (const FlagId flag : flags) {
    Acquired& acquired = flags_[flag];
    acquired.join(clock.acquired);
    if (has_times && append(releases.by_flag[flag], clock.times) && is_in_order()) acquired.add({flag, count_});
  }
}

void GridOrder::release_everything(std::uint64_t block) {
  blocks_ = Blocks::Sampled;
  const std::vector<SyncTime> all(actor_of(clusters_.blocks_in_each(), 0), UINT64_MAX);
  release(block, {}, {.times = all}, FenceScope::Grid);
}

Acquired GridOrder::acquire(std::span<const FlagId> flags) const {
  Acquired acquired;
  if (!tells_flags_apart()) {
    acquired.raise_floor(is_in_order() && count_in_all_ <= kMaxReleases ? count_ : kEveryRelease);
    return acquired;
  }
  for (const FlagId flag : flags) {
    if (!is_in_order()) {
      acquired.add({flag, kEveryRelease});
    } else if (const auto found = flags_.find(flag); found != flags_.end()) {
      acquired.join(found->second);
    }
  }
  return acquired;
}

std::uint8_t GridOrder::name_of(const Acquired& acquired) {
  if (acquired.empty()) return 0;
  if (const auto found = names_.find(acquired); found != names_.end()) return found->second;
  if (names_.size() + 1 == kLastName) return kLastName;
  return names_.emplace(acquired, static_cast<std::uint8_t>(names_.size() + 1)).first->second;
}

const Acquired& GridOrder::all_behind(std::uint8_t name) const {
  const auto [place, is_new] = behind_.try_emplace(name);
  Acquired& all = place->second;
  if (!is_new) return all;
  if (name == kLastName || !tells_flags_apart()) {
    all.raise_floor(kEveryRelease);
    return all;
  }
  all = std::ranges::find_if(names_, [name](const auto& named) { return named.second == name; })->first;
  for (Acquired before; before != all;) {
    before = all;
    for (const Acquired::Seen& seen : before.flags()) {
      if (const auto found = flags_.find(seen.flag); found != flags_.end()) all.join(found->second);
    }
  }
  return all;
}

bool GridOrder::has_released(const Stamp& earlier, const Stamp& later, const Acquired& acquired) const {
  if (acquired.floor() == kEveryRelease && count_in_all_ > kMaxReleases) return true;
  const auto is_among = [&earlier](const std::vector<Release>& list, std::uint64_t last) {
    const auto after = std::ranges::upper_bound(list, last, {}, &Release::number);
    if (after == list.begin()) return false;
    const std::vector<SyncTime>& times = std::prev(after)->times;
    return earlier.actor() < times.size() && earlier.time < times[earlier.actor()];
  };
  const auto is_in = [&](const ReleasesByCluster& by_cluster) {
    const auto found = by_cluster.find(earlier.rank == 0 ? earlier.block : clusters_.beside(earlier.block, 0));
    if (found == by_cluster.end()) return false;
    const Releases& releases = found->second;
    return is_among(releases.all, acquired.floor()) ||
           std::ranges::any_of(acquired.flags(), [&](const Acquired::Seen& seen) {
             const auto list = releases.by_flag.find(seen.flag);
             return list != releases.by_flag.end() && is_among(list->second, seen.number);
           });
  };
  return is_in(to_grid_) || (earlier.block != later.block && share_a_cluster(earlier, later) && is_in(to_cluster_));
}

bool GridOrder::orders(const Stamp& first, const Stamp& second, const Knowledge& knowledge) const {
  if (is_in_order()) {
    const SyncClock* learnt = knowledge.learnt();
    return learnt != nullptr && !learnt->acquired.empty() && has_released(first, second, learnt->acquired);
  }
  return (second.acquired != 0 && has_released(first, second, all_behind(second.acquired))) ||
         (first.acquired != 0 && has_released(second, first, all_behind(first.acquired)));
}

}  // namespace wg
