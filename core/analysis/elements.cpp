#include "core/analysis/elements.h"

#include <algorithm>

#include "core/analysis/moments.h"
#include "core/trace/lanes.h"

namespace wg {
namespace {

struct Touch {
  std::uint32_t site = 0;
  std::uint64_t address = 0;
};

/// One thread's accesses to an array, in order.
std::vector<Touch> touches_of(const Array& array, const Kernel& kernel, const BlockTrace& trace, std::uint32_t thread) {
  std::vector<Touch> touches;
  if (thread / kWarpSize >= trace.warps.size()) return touches;
  const WarpTrace& warp = trace.warps[thread / kWarpSize];
  const std::uint32_t lane = thread % kWarpSize;
  for (const TraceEvent& event : warp.events) {
    if (!is_access(kernel.sites[event.site()].kind) || event.space() != array.space) continue;
    if (!has_lane(event.mask(), lane)) continue;
    const std::uint64_t address = address_of(warp, event, lane);
    if (address - array.base < array.bytes) touches.push_back({event.site(), address});
  }
  return touches;
}

std::uint64_t distance(std::uint64_t a, std::uint64_t b) { return std::max(a, b) - std::min(a, b); }

/// How far another thread's first access at the same site lies from `touch`; 0 if it made none.
std::uint64_t stride_to(const Touch& touch, const std::vector<Touch>& others) {
  const auto other = std::ranges::find(others, touch.site, &Touch::site);
  return other == others.end() ? 0 : distance(touch.address, other->address);
}

std::uint64_t infer_row(const Array& array, const Kernel& kernel, Dim3 block, const BlockTrace& trace) {
  const bool may_be_matrix = array.rank == 2 || (array.rank == 0 && block.y > 1);
  if (!may_be_matrix || array.element_bytes == 0 || array.space == Space::Local) return 0;
  const auto divides_into_rows = [&](std::uint64_t bytes) {
    return bytes > array.element_bytes && bytes < array.bytes && bytes % array.element_bytes == 0 &&
           array.bytes % bytes == 0;
  };
  const std::vector<Touch> first = touches_of(array, kernel, trace, 0);
  const std::vector<Touch> right = touches_of(array, kernel, trace, 1);
  const std::vector<Touch> below = block.y > 1 ? touches_of(array, kernel, trace, block.x) : std::vector<Touch>{};
  std::vector<bool> seen(kernel.sites.size());
  for (const Touch& touch : first) {
    if (seen[touch.site]) continue;
    seen[touch.site] = true;
    const std::uint64_t stride = std::max(stride_to(touch, right), stride_to(touch, below));
    if (stride > kernel.sites[touch.site].bytes && divides_into_rows(stride)) return stride / array.element_bytes;
  }
  // The threads stay in one row, so only a loop can walk down a column.
  if (block.y > 1 && first.size() >= 2) {
    const std::uint64_t stride = distance(first[0].address, first[1].address);
    if (stride / array.element_bytes >= block.x && divides_into_rows(stride)) return stride / array.element_bytes;
  }
  return 0;
}

}  // namespace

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

std::vector<std::uint64_t> infer_row_elements(std::span<const Array> arrays, const Kernel& kernel, Dim3 block,
                                              const BlockTrace& trace) {
  std::vector<std::uint64_t> rows;
  rows.reserve(arrays.size());
  for (const Array& array : arrays) rows.push_back(infer_row(array, kernel, block, trace));
  return rows;
}

}  // namespace wg
