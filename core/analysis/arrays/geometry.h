// An array as slices, rows and columns of cells. A cell is an element, or the channels of one pixel.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>

#include "core/trace/events.h"

namespace wg {

/// A column, row and slice, or a distance between two cells. It may lie outside the array.
struct Spot {
  std::int64_t x = 0;
  std::int64_t y = 0;
  std::int64_t z = 0;

  auto operator<=>(const Spot&) const = default;

  [[nodiscard]] constexpr Spot operator+(Spot other) const { return {x + other.x, y + other.y, z + other.z}; }
  [[nodiscard]] constexpr Spot operator-(Spot other) const { return {x - other.x, y - other.y, z - other.z}; }
  [[nodiscard]] constexpr Spot operator*(std::int64_t times) const { return {x * times, y * times, z * times}; }
};

/// Bytes count from Array.base.
struct Geometry {
  /// From 1 to 3.
  std::uint32_t rank = 1;
  /// Columns, rows and slices. Only the columns can be 0, in an array that is smaller than a cell.
  Spot size{0, 1, 1};
  std::uint32_t cell_bytes = 1;
  std::uint64_t row_bytes = 0;
  std::uint64_t slice_bytes = 0;
  std::uint64_t first_byte = 0;
  /// The cell that the source calls element 0.
  Spot origin;

  bool operator==(const Geometry&) const = default;

  /// A vector, if the array has no extents or they do not fit in it.
  [[nodiscard]] static Geometry of(const Array& array);

  [[nodiscard]] std::uint64_t cells() const { return static_cast<std::uint64_t>(size.x * size.y * size.z); }
  [[nodiscard]] constexpr bool holds(Spot spot) const {
    return spot.x >= 0 && spot.x < size.x && spot.y >= 0 && spot.y < size.y && spot.z >= 0 && spot.z < size.z;
  }
  /// Of a cell that it holds.
  [[nodiscard]] constexpr std::uint64_t byte_of(Spot spot) const {
    return first_byte + spot.x * cell_bytes + spot.y * row_bytes + spot.z * slice_bytes;
  }
  /// Empty for a byte outside it, or between its rows.
  [[nodiscard]] std::optional<Spot> spot_of(std::uint64_t byte) const;

  /// "[2][5]", as the source would index it.
  [[nodiscard]] std::string index_text(Spot spot) const;

  /// Every `step`th cell from `first` up to `end`, all of which it must hold. At most 2^32 - 1 along each axis.
  [[nodiscard]] CellWindow window(Spot first, Spot end, Spot step = {1, 1, 1}) const;
};

}  // namespace wg
