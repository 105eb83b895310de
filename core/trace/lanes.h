// Reads one traced event lane by lane.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <span>

#include "core/trace/events.h"

namespace wg {

using LaneAddresses = std::array<std::uint64_t, kWarpSize>;

/// An event of a BlockTrace.
struct EventId {
  std::uint32_t warp = 0;
  std::size_t index = 0;

  bool operator==(const EventId&) const = default;
};

[[nodiscard]] constexpr bool has_lane(LaneMask mask, std::uint32_t lane) { return ((mask >> lane) & 1U) != 0; }

/// How many lanes of `mask` lie below `lane`.
[[nodiscard]] constexpr std::uint32_t lane_rank(LaneMask mask, std::uint32_t lane) {
  // Counting is a call on the baseline processor, and most warps are whole.
  return mask == ~LaneMask{0} ? lane : static_cast<std::uint32_t>(std::popcount(mask & ((1U << lane) - 1)));
}

/// For an access or shuffle: the addresses of its active lanes, lowest lane first. `set` is below the site's
/// addresses_per_lane.
[[nodiscard]] inline std::span<const std::uint64_t> active_addresses(const WarpTrace& warp, const TraceEvent& event,
                                                                     std::size_t set = 0) {
  const auto lanes = static_cast<std::size_t>(std::popcount(event.mask()));
  return std::span(warp.addresses).subspan(event.first_address() + set * lanes, lanes);
}

/// The same by lane. Inactive lanes get 0.
[[nodiscard]] inline LaneAddresses addresses_of(const WarpTrace& warp, const TraceEvent& event, std::size_t set = 0) {
  const std::span<const std::uint64_t> active = active_addresses(warp, event, set);
  LaneAddresses addresses{};
  for (std::uint32_t lane = 0; lane < kWarpSize; ++lane) {
    if (has_lane(event.mask(), lane)) addresses[lane] = active[lane_rank(event.mask(), lane)];
  }
  return addresses;
}

/// The words of an active lane's value, lowest first.
[[nodiscard]] inline std::span<const std::uint32_t> value_of(const WarpTrace& warp, const TraceEvent& event,
                                                             std::uint32_t lane) {
  const std::size_t words = event.value_words();
  return std::span(warp.values).subspan(event.first_value() + lane_rank(event.mask(), lane) * words, words);
}

}  // namespace wg
