// Reads single cells out of the layers that a recording keeps.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "core/trace/cell_state.h"
#include "core/trace/recording.h"

namespace wg {

/// An array of up to this many cells is recorded whole, and a larger one as a sample.
inline constexpr std::uint64_t kMostExactCells = 65'536;
/// A launch of up to this many threads is traced whole.
inline constexpr std::uint64_t kMostWholeThreads = 4096;

struct CellFacts {
  std::span<const std::uint8_t> before;
  std::span<const std::uint8_t> after;
  /// Bits of cell_state.
  std::uint8_t state = 0;
  std::optional<ThreadId> writer;
  std::uint32_t reads = 0;

  [[nodiscard]] bool has(std::uint8_t bits) const { return (state & bits) != 0; }
  [[nodiscard]] bool is_set_after() const { return has(cell_state::kSetBefore | cell_state::kWritten); }
};

/// `index` is below the window's count. A writer is always one of the launch's threads.
[[nodiscard]] CellFacts facts_of(const KeptCells& cells, std::uint64_t index, const LaunchBegin& launch);

/// The cell of the window that holds this byte, counted from Array.base.
[[nodiscard]] std::optional<std::uint64_t> index_in(const CellWindow& window, std::uint64_t byte);

/// From the newest of the launch's windows that has the cell.
[[nodiscard]] std::optional<CellFacts> facts_at(const Launch& launch, std::size_t array, std::uint64_t byte);

}  // namespace wg
