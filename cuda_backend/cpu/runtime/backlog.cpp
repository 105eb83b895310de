#include "cuda_backend/cpu/runtime/backlog.h"

#include <algorithm>

namespace wg::engine::cpu {

bool Backlog::follows_any(StreamKey stream, std::uint64_t number) const {
  return std::ranges::any_of(queues_, [&](const auto& queue) {
    return queue.second.front().number < number && keeps_order(stream, queue.first);
  });
}

Backlog::Ticket Backlog::submit(StreamKey stream, Step step) {
  if (!holds_up(stream) && step()) return {};
  queues_[stream].push_back({++submitted_, std::move(step)});
  return {stream, submitted_};
}

void Backlog::advance() {
  for (auto queue = queues_.begin(); queue != queues_.end();) {
    std::deque<Work>& work = queue->second;
    while (!work.empty() && !follows_any(queue->first, work.front().number) && work.front().step()) work.pop_front();
    queue = work.empty() ? queues_.erase(queue) : std::next(queue);
  }
}

bool Backlog::is_busy(StreamKey stream) const {
  return stream.kind == StreamKey::Kind::Legacy ? holds_up(stream) : queues_.contains(stream);
}

bool Backlog::is_pending(Ticket ticket) const {
  const auto queue = queues_.find(ticket.stream);
  return queue != queues_.end() && queue->second.front().number <= ticket.number;
}

}  // namespace wg::engine::cpu
