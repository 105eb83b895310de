#include "cuda_backend/cpu/simulated_schedule.h"

#include <algorithm>
#include <functional>
#include <queue>
#include <utility>
#include <vector>

#include "cuda_backend/cpu/rounding.h"

namespace wg::engine::cpu {

namespace {

/// When a place is free, and its number. Place n is on SM n modulo their number, so a wave spreads over all SMs.
using SmPlace = std::pair<std::uint64_t, std::uint32_t>;
using SmPlaces = std::priority_queue<SmPlace, std::vector<SmPlace>, std::greater<>>;

/// The first to be free on an SM that has none of `taken`, or else the first of all.
SmPlace take_place(SmPlaces& places, std::span<const SmPlace> taken, std::uint32_t sm_count) {
  const auto is_beside = [&](const SmPlace& other) {
    return other.second % sm_count == places.top().second % sm_count;
  };
  std::vector<SmPlace> passed;
  for (; !places.empty() && std::ranges::any_of(taken, is_beside); places.pop()) passed.push_back(places.top());
  if (places.empty()) places = SmPlaces({}, std::exchange(passed, {}));
  const SmPlace place = places.top();
  places.pop();
  for (const SmPlace& other : passed) places.push(other);
  return place;
}

}  // namespace

Schedule simulate_schedule(std::span<const std::uint64_t> steps, const Clusters& clusters, std::uint32_t sm_count,
                           std::uint32_t blocks_per_sm, Placement placement) {
  const std::uint32_t size = clusters.blocks_in_each();
  // A cluster that a small GPU cannot hold still runs.
  const std::uint64_t room = std::max<std::uint64_t>(sm_count * blocks_per_sm, rounded_up(size, sm_count));
  std::vector<SmPlaces> queues(placement == Placement::InTurn ? sm_count : 1);
  for (std::uint32_t place = 0; place < std::min(room, steps.size() * size); ++place)
    queues[place % queues.size()].emplace(0, place);

  Schedule schedule;
  schedule.sm.resize(steps.size());
  schedule.start_ns.resize(steps.size());
  schedule.end_ns.resize(steps.size());
  std::vector<SmPlace> taken;
  for (std::uint64_t first = 0, started = 0; first < steps.size(); ++first) {
    if (clusters.rank_of(first) != 0) continue;
    taken.clear();
    for (std::uint32_t rank = 0; rank < size; ++rank)
      taken.push_back(take_place(queues[started++ % queues.size()], taken, sm_count));
    const std::uint64_t start = std::ranges::max(taken).first;
    for (std::uint32_t rank = 0; rank < size; ++rank) {
      const std::uint64_t block = clusters.beside(first, rank);
      const std::uint32_t place = taken[rank].second;
      // The schedule may end within a cluster, whose other blocks then count as its first does.
      const std::uint64_t end = start + steps[block < steps.size() ? block : first];
      queues[place % queues.size()].emplace(end, place);
      if (block >= steps.size()) continue;
      schedule.sm[block] = static_cast<std::uint16_t>(place % sm_count);
      schedule.start_ns[block] = start;
      schedule.end_ns[block] = end;
    }
  }
  return schedule;
}

}  // namespace wg::engine::cpu
