// Which cells of an array are recorded.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "cuda_backend/engine/memory/unwritten_memory.h"

namespace wg::engine {

/// The most cells that one request may name.
inline constexpr std::uint64_t kMostAskedCells = std::uint64_t{1} << 22;

/// Whether it is in global or constant memory, and no part of another.
[[nodiscard]] bool has_cells(const Array& array);

/// Whether overview_of() has every cell.
[[nodiscard]] bool is_kept_exactly(const Array& array);

/// All of a small array, and about `samples` evenly spaced cells of a large one. No step shares a factor with a side of
/// `block`, so every thread of a block is among the writers. Empty if the array has no cell, or one too large to send.
[[nodiscard]] std::optional<CellWindow> overview_of(const Array& array, Dim3 block, std::uint64_t samples);

/// Whether the window lies in the array, and its Cells fit in one event.
[[nodiscard]] bool can_be_asked_for(const Array& array, const CellWindow& window);

/// Adds kSetBefore to each cell that has a byte which may have been written. `base` is the array's.
void mark_set_before(std::span<std::uint8_t> states, const CellWindow& window, std::uint64_t base,
                     const UnwrittenMemory& unwritten);

/// Calls `visit` with the index of each row's first cell, and the byte at which it starts.
template <class Visit>
void for_each_row(const CellWindow& window, const Visit& visit) {
  for (std::uint64_t index = 0; index < window.count(); index += window.columns) visit(index, window.byte_of(index));
}

}  // namespace wg::engine
