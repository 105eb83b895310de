// Where steps end. Those in a block search from the cursor, so that a long trace costs no more than a short one.
#pragma once

#include <algorithm>
#include <optional>
#include <ranges>

#include "viz/model/block/traced_block.h"
#include "viz/model/navigation/actions.h"

namespace wg::viz {

/// The nearest event of one warp, or of any, that starts after `clock` or before it, and is wanted.
template <typename IsWanted>
[[nodiscard]] std::optional<EventId> find_event(const EventOrder& order, std::optional<std::uint32_t> warp,
                                                double clock, int direction, IsWanted is_wanted) {
  const std::size_t count = warp ? order.spans(*warp).size() : order.interleaved().size();
  const auto event = [&](std::size_t index) { return warp ? EventId{*warp, index} : order.interleaved()[index]; };
  const auto indices = std::views::iota(std::size_t{0}, count);
  const auto later = std::ranges::partition_point(indices, [&](std::size_t index) {
    return direction < 0 ? order.start(event(index)) < clock : order.start(event(index)) <= clock;
  });
  const int step = direction < 0 ? -1 : 1;
  // A step back from index 0 wraps around, which ends the loop too.
  for (auto index = static_cast<std::size_t>(later - indices.begin() + std::min(step, 0)); index < count;
       index += step) {
    if (is_wanted(event(index))) return event(index);
  }
  return std::nullopt;
}

/// Where a step through the block from `clock` ends, backwards if `direction` is negative. Without a warp, it goes
/// through the events of all warps.
[[nodiscard]] std::optional<double> block_stop(const TracedBlock& block, Stride stride,
                                               std::optional<std::uint32_t> warp, double clock, int direction);

/// A wave is as many blocks as fit on the GPU at once. This is the nearest time after `ns`, or before it, at which the
/// last block of one starts.
[[nodiscard]] std::optional<double> wave_stop(const Schedule& schedule, std::uint64_t blocks_at_once, double ns,
                                              int direction);

/// Where the block next arrives at the line, or at the nearest one below that has events: in `warp` if that ever gets
/// there, else in any. After the last time comes the first again.
[[nodiscard]] std::optional<EventId> next_arrival(const TracedBlock& block, SourceLine line,
                                                  std::optional<std::uint32_t> warp, double clock);

}  // namespace wg::viz
