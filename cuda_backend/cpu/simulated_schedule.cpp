#include "cuda_backend/cpu/simulated_schedule.h"

#include <functional>
#include <queue>
#include <vector>

namespace wg::engine::cpu {

Schedule simulate_schedule(std::span<const std::uint64_t> steps, std::uint32_t sm_count, std::uint32_t blocks_per_sm,
                           Placement placement) {
  // When a place is free, and its number. Place n is on SM n modulo their number, so a wave spreads over all SMs.
  using Place = std::pair<std::uint64_t, std::uint32_t>;
  std::vector<std::priority_queue<Place, std::vector<Place>, std::greater<>>> queues(
      placement == Placement::InTurn ? sm_count : 1);
  for (std::uint32_t place = 0; place < std::min<std::uint64_t>(sm_count * blocks_per_sm, steps.size()); ++place)
    queues[place % queues.size()].emplace(0, place);

  Schedule schedule;
  for (std::size_t block = 0; block < steps.size(); ++block) {
    auto& queue = queues[block % queues.size()];
    const auto [start, place] = queue.top();
    queue.pop();
    queue.emplace(start + steps[block], place);
    schedule.sm.push_back(static_cast<std::uint16_t>(place % sm_count));
    schedule.start_ns.push_back(start);
    schedule.end_ns.push_back(start + steps[block]);
  }
  return schedule;
}

}  // namespace wg::engine::cpu
