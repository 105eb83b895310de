#include "core/analysis/arrays/rows.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <map>

#include "core/analysis/arrays/elements.h"
#include "core/trace/lanes.h"

namespace wg {
namespace {

/// Bytes from an array's base, or between two places in it.
using Offsets = std::vector<std::int64_t>;

struct Touches {
  /// Each thread's first at the site, in the order of the threads.
  std::map<std::uint32_t, Offsets> by_site;
  /// The first two of thread 0.
  Offsets first_thread;
};

Touches touches_of(const Array& array, const Kernel& kernel, const BlockTrace& trace) {
  Touches touches;
  for (const WarpTrace& warp : trace.warps) {
    std::vector<bool> seen(kernel.sites.size());
    for (const TraceEvent& event : warp.events) {
      const bool wants_first = &warp == trace.warps.data() && touches.first_thread.size() < 2;
      if (seen[event.site()] && !wants_first) continue;
      if (!is_access(kernel.sites[event.site()].kind) || event.space() != array.space) continue;
      if (!array_of({&array, 1}, warp, event)) continue;
      for (LaneMask rest = event.mask(); rest != 0; rest &= rest - 1) {
        const std::uint32_t lane = std::countr_zero(rest);
        const std::uint64_t offset = address_of(warp, event, lane) - array.base;
        if (offset >= array.bytes) continue;
        if (wants_first && lane == 0) touches.first_thread.push_back(static_cast<std::int64_t>(offset));
        if (!seen[event.site()]) touches.by_site[event.site()].push_back(static_cast<std::int64_t>(offset));
      }
      seen[event.site()] = true;
    }
  }
  return touches;
}

Offsets steps_between(const Offsets& offsets) {
  Offsets steps;
  for (std::size_t i = 1; i < offsets.size(); ++i) steps.push_back(offsets[i] - offsets[i - 1]);
  return steps;
}

struct Usual {
  std::int64_t value = 0;
  /// At least half have it.
  bool prevails = false;
};

Usual usual(const Offsets& values) {
  if (values.empty()) return {};
  std::map<std::int64_t, std::size_t> counts;
  for (const std::int64_t value : values) ++counts[value];
  const auto [value, count] = *std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; });
  return {value, 2 * count >= values.size()};
}

/// How the threads walk an array at one site. Both are 0 if they follow no rule, as when data chooses the index.
struct Walk {
  /// The bytes from a thread to the next.
  std::uint64_t step = 0;
  /// The bytes from a run of such steps to the next; 0 if there is one run. A run need not be a row of the block: in
  /// a tile with a halo, it is longer.
  std::uint64_t pitch = 0;
  bool is_one_run = false;
};

Walk walk_of(const Offsets& offsets) {
  const Offsets steps = steps_between(offsets);
  const Usual step = usual(steps);
  if (!step.prevails) return {};
  Offsets jumps = steps;
  std::erase(jumps, step.value);
  const std::uint64_t step_bytes = std::abs(step.value);
  if (jumps.empty()) return {.step = step_bytes, .is_one_run = true};
  // An edge that wraps or clamps makes a second kind of jump in each row, so only one kind is followed.
  const std::int64_t jump = usual(jumps).value;
  Offsets starts(1, offsets.front());
  for (std::size_t i = 0; i < steps.size(); ++i) {
    if (steps[i] == jump) starts.push_back(offsets[i + 1]);
  }
  const Usual pitch = usual(steps_between(starts));
  return {.step = step_bytes, .pitch = pitch.prevails ? static_cast<std::uint64_t>(std::abs(pitch.value)) : 0};
}

std::uint64_t infer_row_bytes(const Array& array, const Kernel& kernel, Dim3 block, const BlockTrace& trace) {
  const auto divides_into_rows = [&](std::uint64_t bytes) {
    return bytes > array.element_bytes && bytes < array.bytes && bytes % array.element_bytes == 0 &&
           array.bytes % bytes == 0;
  };
  const Touches touches = touches_of(array, kernel, trace);
  std::uint64_t like_block = 0;
  for (const auto& [site, offsets] : touches.by_site) {
    const Walk walk = walk_of(offsets);
    const bool is_flat = walk.is_one_run && offsets.size() > block.x;
    const std::uint64_t stride = is_flat ? walk.step * block.x : std::max(walk.step, walk.pitch);
    if (stride <= kernel.sites[site].bytes || !divides_into_rows(stride)) continue;
    // One run through a part of the array fits any width, so it counts only if no other site shows one.
    if (!is_flat || walk.step * offsets.size() == array.bytes) return stride;
    if (like_block == 0) like_block = stride;
  }
  if (like_block != 0 || block.y == 1) return like_block;
  // The threads stay in one row, so only a loop can walk down a column.
  const std::uint64_t down = std::abs(usual(steps_between(touches.first_thread)).value);
  return down / array.element_bytes >= block.x && divides_into_rows(down) ? down : 0;
}

}  // namespace

std::vector<std::uint64_t> infer_row_elements(std::span<const Array> arrays, const Kernel& kernel, Dim3 block,
                                              const BlockTrace& trace) {
  std::vector<std::uint64_t> rows;
  rows.reserve(arrays.size());
  for (const Array& array : arrays) {
    const bool may_be_matrix = (array.rank == 2 || (array.rank == 0 && block.y > 1)) && array.element_bytes != 0 &&
                               array.space != Space::Local;
    rows.push_back(may_be_matrix ? infer_row_bytes(array, kernel, block, trace) / array.element_bytes : 0);
  }
  return rows;
}

}  // namespace wg
