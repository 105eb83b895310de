#include "viz/model/stops.h"

#include <algorithm>

namespace wg {
namespace {

SourceLine line_of(const TracedBlock& block, EventId id) { return {block.site(id).file, block.site(id).line}; }

bool enters_line(const TracedBlock& block, EventId id) {
  return id.index == 0 || line_of(block, id) != line_of(block, {id.warp, id.index - 1});
}

}  // namespace

std::vector<double> block_stops(const TracedBlock& block, Stride stride, std::optional<std::uint32_t> warp) {
  const EventOrder& order = block.order();
  std::vector<double> stops;
  if (stride == Stride::Barrier) {
    stops = order.barrier_releases();
    stops.insert(stops.begin(), 0);
    stops.push_back(order.duration());
    return stops;
  }
  for (const EventId id : order.interleaved()) {
    if (warp.value_or(id.warp) == id.warp && (stride == Stride::Request || enters_line(block, id)))
      stops.push_back(order.start(id));
  }
  return stops;
}

std::vector<double> wave_stops(const ScheduleIndex& schedule, std::uint64_t blocks_at_once) {
  std::vector<double> starts(schedule.block_count());
  for (std::size_t block = 0; block < starts.size(); ++block) starts[block] = schedule.start_ns(block);
  std::ranges::sort(starts);
  std::vector<double> stops{0};
  for (std::size_t first = 0; first < starts.size(); first += blocks_at_once) {
    stops.push_back(starts[std::min(first + blocks_at_once, starts.size()) - 1]);
  }
  stops.push_back(schedule.duration_ns());
  return stops;
}

std::optional<double> next_stop(const std::vector<double>& stops, double time, int direction) {
  if (direction < 0) {
    const auto from = std::ranges::lower_bound(stops, time);
    return from == stops.begin() ? std::nullopt : std::optional(*(from - 1));
  }
  const auto after = std::ranges::upper_bound(stops, time);
  return after == stops.end() ? std::nullopt : std::optional(*after);
}

std::optional<EventId> next_arrival(const TracedBlock& block, SourceLine line, std::optional<std::uint32_t> warp,
                                    double clock) {
  std::optional<SourceLine> target;
  for (const EventId id : block.order().interleaved()) {
    const SourceLine own = line_of(block, id);
    if (own.file == line.file && own >= line) target = std::min(own, target.value_or(own));
  }
  std::vector<EventId> arrivals;
  for (const EventId id : block.order().interleaved()) {
    if (line_of(block, id) == target && enters_line(block, id)) arrivals.push_back(id);
  }
  if (arrivals.empty()) return std::nullopt;
  if (std::ranges::any_of(arrivals, [&](EventId id) { return id.warp == warp; })) {
    std::erase_if(arrivals, [&](EventId id) { return id.warp != warp; });
  }
  const auto later = std::ranges::find_if(arrivals, [&](EventId id) { return block.order().start(id) > clock; });
  return later == arrivals.end() ? arrivals.front() : *later;
}

}  // namespace wg
