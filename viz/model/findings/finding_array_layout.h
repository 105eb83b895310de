// The layouts of what lies under the cards of a finding that reaches memory.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/trace/recording.h"
#include "viz/model/geometry.h"

namespace wg::viz {

/// The element that a finding's first moment reaches, in an array. Indices count from the array's origin.
struct ElementTarget {
  const Array* array = nullptr;
  std::int64_t element_bytes = 1;
  std::int64_t first = 0;
  std::int64_t end = 0;
  std::int64_t index = 0;  ///< It may lie outside.
  /// The finding is that nothing after it is written.
  bool is_tail = false;

  [[nodiscard]] static ElementTarget of(const Kernel& kernel, const Finding& finding, const Array& array);

  [[nodiscard]] std::int64_t index_of(std::uint64_t address) const;
  [[nodiscard]] bool is_inside(std::int64_t other) const { return other >= first && other < end; }
  [[nodiscard]] std::uint64_t length() const { return static_cast<std::uint64_t>(end - first); }
};

/// A few elements close up, and their place in the whole array.
struct CloseUpLayout {
  struct Cell {
    std::optional<std::int64_t> index;  ///< Empty for the gap before an element that is far outside.
    Rect rect;
    Rect label;
    std::optional<Rect> wall_before;  ///< Where the array begins.
    std::optional<Rect> wall_after;
  };

  std::vector<Cell> cells;
  Rect indices;
  Rect whole;
  bool is_matrix = false;
  Rect spot;     ///< The target, within `whole` or just beside it.
  Rect written;  ///< For a tail: the part of `whole` that the writes reach.
  Rect title;
  Rect remark;

  /// `row_elements` is the row length where the traced block walks the array as a matrix, else 0.
  [[nodiscard]] static CloseUpLayout of(const ElementTarget& target, std::uint64_t row_elements, Rect area);
};

/// The places where an access of its width may lie, and the one that lies across two.
struct MisalignedLayout {
  Rect access;
  CellRow places;  ///< The access starts in the second.
  Rect words;

  [[nodiscard]] static MisalignedLayout of(std::uint64_t address, std::uint32_t bytes, Rect area);
};

/// An address that no array explains, over some of the arrays that there are in its space.
struct StrayLayout {
  Rect address;
  Rect title;
  std::vector<const Array*> arrays;
  CellRow boxes;

  [[nodiscard]] static StrayLayout of(const Launch& launch, Space space, Rect area);
};

}  // namespace wg::viz
