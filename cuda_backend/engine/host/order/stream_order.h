// Which of the GPU's work is sure to be over before other work begins, or before the host goes on.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "cuda_backend/engine/host/order/stream_key.h"

namespace wg::engine {

/// A piece of work in its lane, which is a stream or a branch of a graph.
struct WorkId {
  std::uint32_t lane = 0;
  /// The number of its HostCall.
  std::uint32_t call = 0;
};

/// For each lane, its latest call that is sure to be over at some point.
class VectorClock {
 public:
  [[nodiscard]] bool covers(WorkId work) const { return work.lane < calls_.size() && calls_[work.lane] >= work.call; }
  void add(WorkId work);
  void join(const VectorClock& other);

 private:
  std::vector<std::uint32_t> calls_;
};

struct OrderedWork {
  WorkId id;
  /// Once it is over.
  VectorClock clock;
  /// These three are as in HostCall.
  std::uint32_t stream = 0;
  std::uint32_t branch = 0;
  std::vector<std::uint32_t> after;
  bool is_non_blocking = false;

  [[nodiscard]] bool is_ordered_with(const OrderedWork& other) const {
    return clock.covers(other.id) || other.clock.covers(id);
  }
};

/// The place of a node in a graph that runs node by node.
struct GraphNode {
  std::size_t index = 0;
  std::uint32_t branch = 1;
  /// The nodes that it depends on, by index.
  std::vector<std::size_t> follows;
};

/// Host threads order each other by means that are not seen here, such as locks. So what one of them has waited for
/// counts as over for all. In doubt, work counts as ordered.
class StreamOrder {
 public:
  /// Further streams share the last.
  static constexpr std::size_t kMaxLanes = 1024;
  using Calls = std::vector<std::uint32_t>;

  StreamOrder() { static_cast<void>(lane_of({}, 0)); }

  /// `awaited` is an event that it also follows.
  OrderedWork submit(StreamKey stream, std::uint32_t call, const void* awaited = nullptr);
  /// The event now stands for that work.
  void record(const void* event, const OrderedWork& work) { events_[event] = {work.clock, {work.id}}; }
  void forget_event(const void* event) { events_.erase(event); }
  /// Another stream may get its handle.
  void forget_stream(StreamKey stream) { lanes_by_key_.erase({stream, 0}); }

  /// Each returns HostCall::after.
  Calls wait_for(StreamKey stream);
  Calls wait_for_event(const void* event);
  Calls wait_for_all();
  void wait_for(const OrderedWork& work) { host_.join(work.clock); }

  /// Until end_graph(), work is that of this node, in the graph that was last submitted to its stream.
  void enter_node(GraphNode node);
  /// `graph` then stands for that end, as an event does.
  void end_graph(StreamKey stream, const void* graph);

  [[nodiscard]] bool is_over(WorkId work) const { return host_.covers(work); }
  /// As in HostCall.
  [[nodiscard]] std::uint32_t number_of(StreamKey stream) { return lanes_[lane_of(stream, 0)].stream; }

 private:
  /// The end of some work, which others can follow.
  struct Point {
    VectorClock clock;
    std::vector<WorkId> last;
  };
  struct Lane {
    StreamKey key;
    std::uint32_t stream = 0;
    std::uint32_t branch = 0;
    Point end;
  };

  [[nodiscard]] std::uint32_t lane_of(StreamKey stream, std::uint32_t branch);
  /// Adds to `after` what the clock does not cover yet.
  static void follow(const Point& point, VectorClock& clock, Calls& after);
  void follow_streams(StreamKey stream, VectorClock& clock, Calls& after) const;

  std::vector<Lane> lanes_;
  std::map<std::pair<StreamKey, std::uint32_t>, std::uint32_t> lanes_by_key_;
  std::uint32_t streams_ = 0;
  std::map<const void*, Point> events_;
  VectorClock host_;
  std::optional<GraphNode> node_;
  /// Of the graph that is being launched, by index.
  std::map<std::size_t, Point> nodes_;
};

}  // namespace wg::engine
