#include "viz/model/arrays/array_grid.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <unordered_set>
#include <utility>

#include "core/analysis/arrays/elements.h"
#include "core/analysis/races/moments.h"
#include "viz/model/geometry.h"

namespace wg::viz {
namespace {

constexpr std::int64_t kMaxWholeCells = 4224;
constexpr std::int64_t kMaxMapSide = 64;

std::vector<std::int64_t> numbers(std::int64_t first, std::int64_t last) {
  std::vector<std::int64_t> all(static_cast<std::size_t>(last - first + 1));
  std::iota(all.begin(), all.end(), first);
  return all;
}

/// Sorts, and adds the neighbour at each end where that is within the limits.
void add_margin(std::vector<std::int64_t>& list, std::int64_t least, std::int64_t most) {
  std::ranges::sort(list);
  if (list.empty()) list.push_back(least);
  if (list.front() > least) list.insert(list.begin(), list.front() - 1);
  if (list.back() < most) list.push_back(list.back() + 1);
}

std::vector<std::int64_t> part_around(const std::vector<std::int64_t>& list, std::int64_t number, std::size_t most,
                                      std::ptrdiff_t& shift) {
  const auto count = static_cast<std::ptrdiff_t>(std::min(list.size(), std::max<std::size_t>(most, 1)));
  // By pages, so that the picture stands still while the cell moves within it.
  const std::ptrdiff_t page = (std::ranges::lower_bound(list, number) - list.begin()) / count * count;
  const std::ptrdiff_t home = std::min(page, std::ssize(list) - count);
  shift = std::clamp(shift, -home, std::ssize(list) - count - home);
  const auto first = list.begin() + home + shift;
  return {first, first + count};
}

}  // namespace

ArrayGrid ArrayGrid::of(const ArrayHistory& history, std::int64_t width, std::int64_t used) {
  used = std::min(used, width);
  const std::int64_t first_row = floor_divide(history.first_cell(), width);
  const std::int64_t last_row = floor_divide(history.first_cell() + history.cell_count() - 1, width);
  if (used <= kMaxWholeCells && history.cell_count() / width * used <= kMaxWholeCells)
    return {width, numbers(first_row, last_row), numbers(0, used - 1)};
  ArrayGrid grid{width};
  std::unordered_set<std::int64_t> columns;
  for (const std::int64_t cell : history.cells()) {
    const std::int64_t row = floor_divide(cell, width);
    if (grid.rows.empty() || grid.rows.back() != row) grid.rows.push_back(row);
    columns.insert(cell - row * width);
  }
  grid.columns.assign(columns.begin(), columns.end());
  add_margin(grid.rows, first_row, last_row);
  add_margin(grid.columns, 0, used - 1);
  if (used <= kMaxMapSide) grid.columns = numbers(0, used - 1);
  return grid;
}

ArrayGrid ArrayGrid::around(std::int64_t cell, std::size_t max_rows, std::size_t max_columns, GridShift& shift) const {
  const std::int64_t row = floor_divide(cell, width);
  return {width, part_around(rows, row, max_rows, shift.rows),
          part_around(columns, cell - row * width, max_columns, shift.columns)};
}

std::int64_t wrap_width(const ArrayHistory& history) {
  const std::int64_t shown = history.cell_count() > kMaxWholeCells ? std::ssize(history.cells()) : history.cell_count();
  // About square, but no shorter than 16, and a power of two so that rows line up with warps.
  const auto side = std::bit_ceil(static_cast<std::uint64_t>(0.9 * std::sqrt(static_cast<double>(shown))));
  // Rows hold whole elements.
  const std::int64_t parts = history.cells_per_element();
  return std::min(history.cell_count(),
                  divide_up(std::clamp<std::int64_t>(static_cast<std::int64_t>(side), 16, 256), parts) * parts);
}

BlockMap BlockMap::of(const Kernel& kernel, const Launch& launch, const Array& array, const ArrayHistory& history,
                      std::int64_t width) {
  const std::int64_t cells = history.cell_count();
  const bool is_matrix = width > 0;
  if (!is_matrix) width = cells;
  const std::int64_t bin_width = divide_up(width, is_matrix ? kMaxMapSide : kMaxMapSide * kMaxMapSide / 2);
  const std::int64_t bin_height = divide_up(divide_up(cells, width), kMaxMapSide);
  const std::int64_t bins_across = divide_up(width, bin_width);
  BlockMap map{std::min(bins_across, kMaxMapSide), bin_width * bin_height, history.cells_per_element() > 1};
  map.blocks.resize(static_cast<std::size_t>(bins_across * divide_up(divide_up(cells, width), bin_height)));
  const auto mark = [&](std::uint64_t offset, std::uint32_t bytes, std::uint64_t owner) {
    const std::uint64_t size = history.component().bytes;
    for (std::uint64_t at = offset / size; at <= (offset + bytes - 1) / size && std::cmp_less(at, cells); ++at) {
      const auto cell = static_cast<std::int64_t>(at);
      map.blocks[static_cast<std::size_t>(cell / width / bin_height * bins_across + cell % width / bin_width)] = owner;
    }
  };
  for (const auto& [block, trace] : launch.traces) {
    for (const WarpTrace& warp : trace.warps) {
      for (const TraceEvent& event : warp.events) {
        if (event.space() != array.space) continue;
        for (LaneMask lanes = good_lanes(event); lanes != 0; lanes &= lanes - 1) {
          const std::uint64_t offset = address_of(warp, event, std::countr_zero(lanes)) - array.base;
          if (offset < array.bytes) mark(offset, kernel.sites[event.site()].bytes, block);
        }
      }
    }
  }
  return map;
}

}  // namespace wg::viz
