#include "cuda_backend/engine/host/order/stream_order.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <ranges>

namespace wg::engine {

StreamKey StreamKey::of_this_thread() {
  // Handles lie far above the numbers of threads.
  return {Kind::Blocking, static_cast<std::uint64_t>(syscall(SYS_gettid))};
}

void VectorClock::add(WorkId work) {
  calls_.resize(std::max<std::size_t>(calls_.size(), work.lane + 1));
  calls_[work.lane] = std::max(calls_[work.lane], work.call);
}

void VectorClock::join(const VectorClock& other) {
  calls_.resize(std::max(calls_.size(), other.calls_.size()));
  for (std::size_t lane = 0; lane < other.calls_.size(); ++lane)
    calls_[lane] = std::max(calls_[lane], other.calls_[lane]);
}

std::uint32_t StreamOrder::lane_of(StreamKey stream, std::uint32_t branch) {
  if (const auto known = lanes_by_key_.find({stream, branch}); known != lanes_by_key_.end()) return known->second;
  const std::uint32_t number = branch != 0 ? number_of(stream) : streams_++;
  if (lanes_.size() == kMaxLanes) {
    lanes_.back().key.kind = StreamKey::Kind::Blocking;
    return kMaxLanes - 1;
  }
  lanes_.push_back({.key = stream, .stream = number, .branch = branch});
  return lanes_by_key_[{stream, branch}] = static_cast<std::uint32_t>(lanes_.size() - 1);
}

void StreamOrder::follow(const Point& point, VectorClock& clock, Calls& after) {
  for (const WorkId work : point.last) {
    if (!clock.covers(work)) after.push_back(work.call);
  }
  clock.join(point.clock);
}

void StreamOrder::follow_streams(StreamKey stream, VectorClock& clock, Calls& after) const {
  for (const Lane& lane : lanes_) {
    if (lane.branch == 0 && keeps_order(stream, lane.key)) follow(lane.end, clock, after);
  }
}

OrderedWork StreamOrder::submit(StreamKey stream, std::uint32_t call, const void* awaited) {
  const std::uint32_t index = lane_of(stream, node_ ? node_->branch : 0);
  Lane& lane = lanes_[index];
  OrderedWork work{.id = {index, call},
                   .clock = host_,
                   .stream = lane.stream,
                   .branch = lane.branch,
                   .is_non_blocking = stream.kind == StreamKey::Kind::NonBlocking};
  if (node_) {
    follow(nodes_[node_->index], work.clock, work.after);
    follow(lanes_[lanes_by_key_[{stream, 0}]].end, work.clock, work.after);
  }
  follow(lane.end, work.clock, work.after);
  if (!node_) follow_streams(lane.key, work.clock, work.after);
  if (const auto event = events_.find(awaited); event != events_.end()) follow(event->second, work.clock, work.after);
  work.clock.add(work.id);
  lane.end = {work.clock, {work.id}};
  if (node_) nodes_[node_->index] = lane.end;
  return work;
}

void StreamOrder::enter_node(GraphNode node) {
  // A node that submits nothing still passes the order on.
  Point& start = nodes_[node.index];
  for (const std::size_t earlier : node.follows) {
    start.clock.join(nodes_[earlier].clock);
    start.last.insert(start.last.end(), nodes_[earlier].last.begin(), nodes_[earlier].last.end());
  }
  node_ = std::move(node);
}

void StreamOrder::end_graph(StreamKey stream, const void* graph) {
  Point& end = lanes_[lane_of(stream, 0)].end;
  for (const auto& [index, node] : std::views::reverse(nodes_)) {
    if (!node.last.empty() && !end.clock.covers(node.last.front())) end.last.push_back(node.last.front());
    end.clock.join(node.clock);
  }
  events_[graph] = end;
  nodes_.clear();
  node_.reset();
}

StreamOrder::Calls StreamOrder::wait_for(StreamKey stream) {
  Calls after;
  const Lane& lane = lanes_[lane_of(stream, 0)];
  follow(lane.end, host_, after);
  follow_streams(lane.key, host_, after);
  return after;
}

StreamOrder::Calls StreamOrder::wait_for_event(const void* event) {
  Calls after;
  if (const auto found = events_.find(event); found != events_.end()) follow(found->second, host_, after);
  return after;
}

StreamOrder::Calls StreamOrder::wait_for_all() {
  Calls after;
  for (const Lane& lane : lanes_) follow(lane.end, host_, after);
  return after;
}

}  // namespace wg::engine
