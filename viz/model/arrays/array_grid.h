// Which rows and columns of an array are worth drawing.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/trace/recording.h"
#include "viz/model/arrays/array_history.h"

namespace wg::viz {

struct GridShift {
  std::ptrdiff_t rows = 0;
  std::ptrdiff_t columns = 0;
};

/// Cell r * width + c for each row r and column c listed.
struct ArrayGrid {
  std::int64_t width = 1;
  std::vector<std::int64_t> rows;
  std::vector<std::int64_t> columns;

  /// All of a small array. Of a large one, what the block touches, with a margin. The columns from `used` on are
  /// padding, and are left out.
  [[nodiscard]] static ArrayGrid of(const ArrayHistory& history, std::int64_t width, std::int64_t used = INT64_MAX);

  /// At most that many rows and columns, around a cell but moved by `shift`, which is cut back to what the grid allows.
  [[nodiscard]] ArrayGrid around(std::int64_t cell, std::size_t max_rows, std::size_t max_columns,
                                 GridShift& shift) const;
};

/// The length of the rows that a vector is wrapped into.
[[nodiscard]] std::int64_t wrap_width(const ArrayHistory& history);

/// A whole global array in bins, each with a traced block that touches it.
struct BlockMap {
  std::int64_t columns = 1;
  std::int64_t cells_per_bin = 1;
  bool has_components = false;                       ///< A cell is then only a part of an element.
  std::vector<std::optional<std::uint64_t>> blocks;  ///< Row by row.

  /// `width` is 0 for a vector.
  [[nodiscard]] static BlockMap of(const Kernel& kernel, const Launch& launch, const Array& array,
                                   const ArrayHistory& history, std::int64_t width);
};

}  // namespace wg::viz
