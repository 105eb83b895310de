#include "core/analysis/arrays/elements.h"

#include "core/analysis/races/moments.h"
#include "core/trace/lanes.h"

namespace wg {

std::optional<std::size_t> array_at(std::span<const Array> arrays, Space space, std::uint64_t address) {
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    if (arrays[i].space == space && address - arrays[i].base < arrays[i].bytes) return i;
  }
  return std::nullopt;
}

std::uint64_t address_of(const WarpTrace& warp, const TraceEvent& event, std::uint32_t lane) {
  return warp.addresses[event.first_address() + lane_rank(event.mask(), lane)];
}

std::optional<std::size_t> array_of(std::span<const Array> arrays, const WarpTrace& warp, const TraceEvent& event) {
  const LaneMask lanes = good_lanes(event) != 0 ? good_lanes(event) : event.mask();
  for (std::uint32_t lane = 0; lane < kWarpSize; ++lane) {
    if (!has_lane(lanes, lane)) continue;
    if (const auto array = array_at(arrays, event.space(), address_of(warp, event, lane))) return array;
  }
  return std::nullopt;
}

}  // namespace wg
