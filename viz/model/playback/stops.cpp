#include "viz/model/playback/stops.h"

#include <algorithm>
#include <functional>
#include <ranges>

namespace wg::viz {
namespace {

bool enters_line(const TracedBlock& block, EventId id) {
  return id.index == 0 || block.line(id) != block.line({id.warp, id.index - 1});
}

double barrier_stop(const EventOrder& order, double clock, int direction) {
  const std::vector<double>& releases = order.barrier_releases();
  if (direction < 0) {
    const auto from = std::ranges::lower_bound(releases, clock);
    return from == releases.begin() ? 0 : *(from - 1);
  }
  const auto after = std::ranges::upper_bound(releases, clock);
  return after == releases.end() ? order.duration() : *after;
}

}  // namespace

std::optional<double> block_stop(const TracedBlock& block, Stride stride, std::optional<std::uint32_t> warp,
                                 double clock, int direction) {
  if (stride == Stride::Barrier) return barrier_stop(block.order(), clock, direction);
  const std::optional<EventId> id = find_event(block.order(), warp, clock, direction, [&](EventId each) {
    return stride == Stride::Request || enters_line(block, each);
  });
  return id ? std::optional(block.order().start(*id)) : std::nullopt;
}

std::optional<double> wave_stop(const Schedule& schedule, std::uint64_t blocks_at_once, double ns, int direction) {
  const auto is_earlier = [&](std::uint64_t start) {
    return direction < 0 ? static_cast<double>(start) < ns : static_cast<double>(start) <= ns;
  };
  const std::vector<std::uint64_t>& starts = schedule.start_ns;
  const auto earlier = static_cast<std::uint64_t>(std::ranges::count_if(starts, is_earlier));
  // Only the starts between the cursor and the stop are sorted. Blocks start about in order, so few others get in.
  std::vector<std::uint64_t> nearest;
  if (direction < 0) {
    const std::uint64_t last = earlier == starts.size() ? earlier : earlier / blocks_at_once * blocks_at_once;
    if (last == 0) return std::nullopt;
    nearest.resize(earlier - last + 1);
    std::ranges::partial_sort_copy(starts | std::views::reverse | std::views::filter(is_earlier), nearest,
                                   std::greater());
  } else {
    if (earlier == starts.size()) return std::nullopt;
    nearest.resize(std::min(starts.size() - earlier, blocks_at_once - earlier % blocks_at_once));
    std::ranges::partial_sort_copy(starts | std::views::filter(std::not_fn(is_earlier)), nearest);
  }
  return static_cast<double>(nearest.back());
}

std::optional<EventId> next_arrival(const TracedBlock& block, SourceLine line, std::optional<std::uint32_t> warp,
                                    double clock) {
  const auto target = block.lines().lower_bound(line);
  if (target == block.lines().end() || target->file != line.file) return std::nullopt;
  const auto arrives = [&](EventId id) { return block.line(id) == *target && enters_line(block, id); };
  for (const std::optional<std::uint32_t> within : {warp, std::optional<std::uint32_t>()}) {
    for (const double from : {clock, -1.0}) {
      if (const auto id = find_event(block.order(), within, from, 1, arrives)) return id;
    }
  }
  return std::nullopt;
}

}  // namespace wg::viz
