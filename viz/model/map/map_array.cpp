#include "viz/model/map/map_array.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "viz/model/map/traced_cells.h"

namespace wg::viz {

std::optional<Patch> Patch::of(const KeptCells& cells, const Geometry& geometry) {
  const CellWindow& window = cells.window;
  const std::optional<Spot> first = geometry.spot_of(window.first_byte);
  if (!first || window.cell_bytes != geometry.cell_bytes || geometry.byte_of(*first) != window.first_byte)
    return std::nullopt;
  Patch patch{.cells = cells, .first = *first, .count = {window.columns, window.rows, window.slices}};
  const auto step = [](std::uint32_t count, std::uint64_t bytes, std::uint64_t each) -> std::int64_t {
    return count == 1 ? 1 : each == 0 || bytes % each != 0 ? 0 : static_cast<std::int64_t>(bytes / each);
  };
  patch.step = {step(window.columns, window.column_step, geometry.cell_bytes),
                step(window.rows, window.row_step, geometry.row_bytes),
                step(window.slices, window.slice_step, geometry.slice_bytes)};
  if (patch.cells_per_sample() != 0 && geometry.holds(patch.spot_of(window.count() - 1))) return patch;
  // The whole array in one line, which fits any shape that has no gaps.
  const bool is_line = window.columns == geometry.cells() && window.count() == window.columns && patch.step.x == 1 &&
                       geometry.byte_of(geometry.size - Spot{1, 1, 1}) == window.byte_of(window.columns - 1);
  return is_line ? std::optional(Patch{.cells = cells, .count = geometry.size}) : std::nullopt;
}

Spot Patch::spot_of(std::uint64_t index) const {
  const auto at = static_cast<std::int64_t>(index);
  return first + Spot{at % count.x * step.x, at / count.x % count.y * step.y, at / count.x / count.y * step.z};
}

std::uint64_t Patch::index_of(Spot spot) const {
  const Spot in = spot - first;
  return static_cast<std::uint64_t>((in.z / step.z * count.y + in.y / step.y) * count.x + in.x / step.x);
}

std::optional<Sample> MapArray::sample_at(Spot spot) const {
  for (const Patch& patch : std::views::reverse(patches)) {
    if (!patch.box().holds(spot)) continue;
    const std::uint64_t at = patch.index_of(spot);
    if (!is_from_traces || !is_untraced((*patch.cells.states.bytes)[at])) return Sample{&patch, at};
  }
  return std::nullopt;
}

std::optional<Sample> MapArray::traced_at(Spot spot) const {
  for (const Patch& patch : traced) {
    if (!patch.box().holds(spot)) continue;
    const std::uint64_t at = patch.index_of(spot);
    const std::uint8_t state = (*patch.cells.states.bytes)[at];
    // What a block only read, another may have written since.
    if ((state & kUnknownAfter) == 0 && (!is_written || (state & cell_state::kWritten) != 0)) return Sample{&patch, at};
  }
  return std::nullopt;
}

CellMark MapArray::mark_of(Sample sample, const CellFacts& facts) const {
  if (!wanted.empty() && wanted.contains(sample.patch->spot_of(sample.index))) return CellMark::Wrong;
  if (facts.has(cell_state::kUsesUnknown | cell_state::kAtomic) || !is_written) return CellMark::None;
  // What is updated in place is written again and again, and left alone in parts, as a matter of course.
  if (!facts.has(cell_state::kWritten)) {
    if (!facts.is_set_after()) return CellMark::Skipped;
    if (is_read) return CellMark::None;
    return thread_at(sample.patch->spot_of(sample.index)) ? CellMark::Kept : CellMark::Skipped;
  }
  if (facts.has(cell_state::kWrittenAgain))
    return facts.has(cell_state::kManyWriters) && (facts.reads == 0 || is_raced) ? CellMark::Contested
                                                                                 : CellMark::WrittenTwice;
  const bool is_unread = sample.patch == patches.data() && !unread.empty() && unread[sample.index];
  return is_unread ? CellMark::Unread : CellMark::None;
}

std::optional<PlacedThread> MapArray::thread_at(Spot spot) const {
  if (!placement || (placement->is_flat && geometry.rank > 1 && (spot.x < 0 || spot.x >= geometry.size.x)))
    return std::nullopt;
  return placement->thread_at(placement->from_array(spot));
}

void MapArray::take_census(const LaunchBegin& launch) {
  if (patches.empty()) return;
  const Patch& patch = patches.front();
  census.cells = patch.cells.window.count();
  const std::vector<std::uint8_t>& states = *patch.cells.states.bytes;
  census.written =
      std::ranges::count_if(states, [](std::uint8_t state) { return (state & cell_state::kWritten) != 0; });
  is_written = is_written || census.written > 0;
  is_read = is_read || patch.cells.reads.bytes != nullptr;
  census.is_all_unread = census.written > 0 && std::cmp_equal(std::ranges::count(unread, true), census.written);
  if (census.is_all_unread) unread.clear();
  for (std::uint32_t at = 0; at < census.cells; ++at) {
    const CellFacts facts = facts_of(patch.cells, at, launch);
    census.most_reads = std::max(census.most_reads, facts.reads);
    const CellMark mark = mark_of({&patch, at}, facts);
    ++census.marks[static_cast<std::size_t>(mark)];
    if (mark != CellMark::None) census.marked.push_back(at);
  }
}

}  // namespace wg::viz
