#include "core/analysis/arrays/elements.h"

#include <algorithm>

#include "core/analysis/arrays/geometry.h"
#include "core/analysis/races/moments.h"
#include "core/trace/lanes.h"

namespace wg {

bool has_parts(std::span<const Array> arrays, std::size_t index) {
  return std::ranges::count(arrays, static_cast<std::int32_t>(index), &Array::part_of) != 0;
}

std::uint64_t row_elements_of(const Array& array) {
  const Geometry geometry = Geometry::of(array);
  return geometry.rank > 1 && array.element_bytes != 0 ? geometry.row_bytes / array.element_bytes : 0;
}

std::optional<std::size_t> array_at(std::span<const Array> arrays, Space space, std::uint64_t address) {
  const auto holds = [&](const Array& array) { return array.space == space && address - array.base < array.bytes; };
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    if (!holds(arrays[i])) continue;
    // Only shared memory is carved.
    for (std::size_t part = i + 1; space == Space::Shared && part < arrays.size(); ++part) {
      if (arrays[part].part_of >= 0 && holds(arrays[part])) return part;
    }
    return i;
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
