#include "cuda_backend/engine/cells/cell_windows.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/analysis/arrays/geometry.h"
#include "core/analysis/arrays/kept_cells.h"
#include "core/trace/event_checks.h"

namespace wg::engine {
namespace {

/// Of one layer of values that nobody has asked for. It takes cells of over 256 bytes to reach it.
constexpr std::uint64_t kMostOverviewBytes = std::uint64_t{16} << 20;
constexpr std::uint64_t kMostAskedBytes = std::uint64_t{192} << 20;
/// An axis keeps about this many cells, unless there are too few samples for that.
constexpr double kFewestAlongAxis = 64;

/// With its state, writer and reads.
std::uint64_t event_bytes_of_cell(const CellWindow& window) {
  return 2 * std::uint64_t{window.cell_bytes} + sizeof(std::uint8_t) + sizeof(std::uint64_t) + sizeof(std::uint32_t);
}

std::int64_t divided_up(std::int64_t length, std::int64_t by) { return (length + by - 1) / by; }

}  // namespace

bool has_cells(const Array& array) {
  return (array.space == Space::Global || array.space == Space::Constant) && array.part_of < 0;
}

bool is_kept_exactly(const Array& array) {
  const Geometry geometry = Geometry::of(array);
  return geometry.cells() <= std::min(kMostExactCells, kMostOverviewBytes / geometry.cell_bytes);
}

std::optional<CellWindow> overview_of(const Array& array, Dim3 block, std::uint64_t samples) {
  const Geometry geometry = Geometry::of(array);
  const Spot size = geometry.size;
  if (geometry.cells() == 0 || geometry.cell_bytes > kMostOverviewBytes) return std::nullopt;
  if (is_kept_exactly(array)) return geometry.window({}, size);
  // Steps are coarse, so half as many again is nearer than the next step would be.
  const std::uint64_t most = std::min(samples + samples / 2, kMostOverviewBytes / geometry.cell_bytes);
  const auto fewest = static_cast<std::int64_t>(
      std::clamp(std::pow(static_cast<double>(most), 1.0 / geometry.rank), 1.0, kFewestAlongAxis));
  const auto period = static_cast<std::int64_t>(2 * std::max<std::uint64_t>(block.volume(), 1));
  for (std::int64_t wanted = 1;; wanted += 1 + wanted / 16) {
    const auto step_along = [&](std::int64_t length) {
      std::int64_t step = std::min(wanted, divided_up(length, fewest));
      while (std::gcd(step, period) != 1) ++step;
      return step;
    };
    const Spot step{step_along(size.x), step_along(size.y), step_along(size.z)};
    const std::uint64_t count = divided_up(size.x, step.x) * divided_up(size.y, step.y) * divided_up(size.z, step.z);
    if (count <= most) return geometry.window({}, size, step);
  }
}

bool can_be_asked_for(const Array& array, const CellWindow& window) {
  return has_cells(array) && fits_in(window, array.bytes) &&
         window.count() <= std::min(kMostAskedCells, kMostAskedBytes / event_bytes_of_cell(window));
}

void mark_set_before(std::span<std::uint8_t> states, const CellWindow& window, std::uint64_t base,
                     const UnwrittenMemory& unwritten) {
  const std::vector<ByteRange> gaps = unwritten.within(base, window.byte_of(window.count() - 1) + window.cell_bytes);
  auto gap = gaps.begin();
  for_each_row(window, [&](std::uint64_t first, std::uint64_t byte) {
    const std::span<std::uint8_t> row = states.subspan(first, window.columns);
    std::uint64_t start = base + byte;
    if (gap == gaps.end()) {
      for (std::uint8_t& state : row) state |= cell_state::kSetBefore;
      return;
    }
    for (std::uint8_t& state : row) {
      while (gap != gaps.end() && gap->end < start + window.cell_bytes) ++gap;
      if (gap == gaps.end() || gap->begin > start) state |= cell_state::kSetBefore;
      start += window.column_step;
    }
  });
}

}  // namespace wg::engine
