#include "core/analysis/arrays/kept_cells.h"

#include <cstring>
#include <ranges>

namespace wg {
namespace {

template <class Number>
Number layer_entry(const KeptLayer& layer, std::uint64_t index) {
  Number number = 0;
  if (layer.bytes) std::memcpy(&number, &(*layer.bytes)[index * sizeof number], sizeof number);
  return number;
}

}  // namespace

CellFacts facts_of(const KeptCells& cells, std::uint64_t index, const LaunchBegin& launch) {
  const std::size_t bytes = cells.window.cell_bytes;
  CellFacts facts{.before = std::span(*cells.before.bytes).subspan(index * bytes, bytes),
                  .after = std::span(*cells.after.bytes).subspan(index * bytes, bytes),
                  .state = (*cells.states.bytes)[index],
                  .reads = layer_entry<std::uint32_t>(cells.reads, index)};
  const auto writer = layer_entry<std::uint64_t>(cells.writers, index);
  const std::uint64_t threads = launch.block.volume();
  if (writer != 0 && threads != 0 && (writer - 1) / threads < launch.grid.volume())
    facts.writer = ThreadId{(writer - 1) / threads, static_cast<std::uint32_t>((writer - 1) % threads)};
  return facts;
}

std::optional<std::uint64_t> index_in(const CellWindow& window, std::uint64_t byte) {
  if (byte < window.first_byte) return std::nullopt;
  byte -= window.first_byte;
  std::uint64_t index = 0;
  const auto take = [&](std::uint32_t count, std::uint64_t step) {
    const std::uint64_t whole = count > 1 ? byte / step : 0;
    byte -= whole * step;
    index = index * count + whole;
    return whole < count;
  };
  const bool is_inside = take(window.slices, window.slice_step) && take(window.rows, window.row_step) &&
                         take(window.columns, window.column_step) && byte < window.cell_bytes;
  return is_inside ? std::optional(index) : std::nullopt;
}

std::optional<CellFacts> facts_at(const Launch& launch, std::size_t array, std::uint64_t byte) {
  for (const KeptCells& cells : std::views::reverse(launch.cells)) {
    if (cells.array != array) continue;
    if (const std::optional<std::uint64_t> index = index_in(cells.window, byte))
      return facts_of(cells, *index, launch.begin);
  }
  return std::nullopt;
}

}  // namespace wg
