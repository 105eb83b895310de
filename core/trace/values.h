// Small value types that events are made of. events.fbs stores each as the struct of the same name.
#pragma once

#include <compare>
#include <cstdint>
#include <string>

namespace wg {

inline constexpr std::uint32_t kWarpSize = 32;

/// One bit for each lane of a warp, lane 0 lowest.
using LaneMask = std::uint32_t;

/// The shape of a grid or block, or a position in one.
struct Dim3 {
  std::uint32_t x = 0;
  std::uint32_t y = 0;
  std::uint32_t z = 0;

  bool operator==(const Dim3&) const = default;

  [[nodiscard]] constexpr std::uint64_t volume() const { return std::uint64_t{x} * y * z; }

  /// Numbers a position in this shape as CUDA does: x fastest.
  [[nodiscard]] constexpr std::uint64_t index_of(Dim3 position) const {
    return (std::uint64_t{position.z} * y + position.y) * x + position.x;
  }

  /// The inverse of index_of(). The shape must not be empty.
  [[nodiscard]] constexpr Dim3 position_of(std::uint64_t index) const {
    return {static_cast<std::uint32_t>(index % x), static_cast<std::uint32_t>(index / x % y),
            static_cast<std::uint32_t>(index / x / y)};
  }
};

[[nodiscard]] constexpr std::uint32_t warps_in(Dim3 block) {
  return static_cast<std::uint32_t>((block.volume() + kWarpSize - 1) / kWarpSize);
}

/// "7", "(7, 5)" or "(7, 5, 1)", with as many coordinates as the shape has.
[[nodiscard]] inline std::string position_text(Dim3 shape, std::uint64_t index) {
  if (shape.volume() == 0 || (shape.y == 1 && shape.z == 1)) return std::to_string(index);
  const Dim3 at = shape.position_of(index);
  std::string text = "(";
  text.append(std::to_string(at.x)).append(", ").append(std::to_string(at.y));
  if (shape.z != 1) text.append(", ").append(std::to_string(at.z));
  return text.append(")");
}

/// A thread of a launch: its block's index in the grid, and its own in the block.
struct ThreadId {
  std::uint64_t block = 0;
  std::uint32_t thread = 0;

  auto operator<=>(const ThreadId&) const = default;
};

/// events.fbs documents it.
struct CellWindow {
  std::uint64_t first_byte = 0;
  std::uint64_t column_step = 0;
  std::uint64_t row_step = 0;
  std::uint64_t slice_step = 0;
  std::uint32_t columns = 0;
  std::uint32_t rows = 1;
  std::uint32_t slices = 1;
  std::uint32_t cell_bytes = 0;

  bool operator==(const CellWindow&) const = default;

  [[nodiscard]] constexpr std::uint64_t count() const { return std::uint64_t{columns} * rows * slices; }
  /// Where the cell of this index starts, from Array.base.
  [[nodiscard]] constexpr std::uint64_t byte_of(std::uint64_t index) const {
    return first_byte + index % columns * column_step + index / columns % rows * row_step +
           index / columns / rows * slice_step;
  }
};

/// A Footprint has one bit for each of this many parts of an array.
inline constexpr std::uint32_t kFootprintParts = 64;

[[nodiscard]] constexpr std::uint64_t footprint_part_bytes(std::uint64_t array_bytes) {
  return array_bytes == 0 ? 1 : (array_bytes - 1) / kFootprintParts + 1;
}

/// What some warp instructions added up to.
struct Tally {
  std::uint64_t requests = 0;  ///< Executions by a warp with at least one active lane.
  std::uint64_t lanes = 0;     ///< Active lanes, summed over the requests.
  /// Sectors (global, local), wavefronts (shared), distinct addresses (constant) or divergent executions (branches).
  std::uint64_t cost = 0;
  std::uint64_t ideal = 0;  ///< The cost had the same data been laid out perfectly.

  bool operator==(const Tally&) const = default;

  constexpr Tally& operator+=(const Tally& other) {
    requests += other.requests;
    lanes += other.lanes;
    cost += other.cost;
    ideal += other.ideal;
    return *this;
  }
};

}  // namespace wg
