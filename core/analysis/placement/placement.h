// The rule by which a launch's threads lie on an array: each thread on a cell of its own, and each block a fixed step
// from the last. It also places the threads that fall outside the array, and so touch nothing.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "core/analysis/arrays/geometry.h"

namespace wg {

/// Axes count x, y, z.
[[nodiscard]] constexpr std::int64_t& along(Spot& spot, std::size_t axis) {
  return axis == 0 ? spot.x : axis == 1 ? spot.y : spot.z;
}
[[nodiscard]] constexpr std::int64_t along(const Spot& spot, std::size_t axis) {
  return axis == 0 ? spot.x : axis == 1 ? spot.y : spot.z;
}

/// The cells from `low` up to but not including `high`.
struct SpotBox {
  Spot low;
  Spot high;

  bool operator==(const SpotBox&) const = default;

  [[nodiscard]] static constexpr SpotBox of(Spot spot) { return {spot, spot + Spot{1, 1, 1}}; }
  [[nodiscard]] constexpr Spot size() const { return high - low; }
  [[nodiscard]] constexpr SpotBox moved(Spot by) const { return {low + by, high + by}; }
  [[nodiscard]] constexpr bool empty() const { return high.x <= low.x || high.y <= low.y || high.z <= low.z; }
  [[nodiscard]] constexpr bool holds(Spot spot) const {
    return spot.x >= low.x && spot.x < high.x && spot.y >= low.y && spot.y < high.y && spot.z >= low.z &&
           spot.z < high.z;
  }
  [[nodiscard]] SpotBox joined(const SpotBox& other) const;
  [[nodiscard]] SpotBox within(const SpotBox& other) const;
};

struct PlacedThread {
  ThreadId id;
  /// Of a grid-stride loop, from 0.
  std::uint64_t turn = 0;
};

/// Its spots are those of the array; or if it is flat, of the array's cells in one line.
struct Placement {
  Dim3 grid;
  /// The array's own size.
  Spot array_size;
  /// Threads are numbered straight through the grid, and cells straight through the array.
  bool is_flat = false;
  /// Whether the threads write their cells. If not, they read them.
  bool writes = false;
  /// For each axis of the grid: the array's axis along which its blocks follow each other, and how far apart.
  std::array<std::size_t, 3> axes{0, 1, 2};
  std::array<std::int64_t, 3> steps{};
  /// The first cell of each thread of block 0.
  std::vector<Spot> firsts;
  /// The thread that has each of block 0's cells in one turn, and the box around them.
  std::map<Spot, std::uint32_t> owners;
  SpotBox block_box;
  /// How many cells a thread has in one turn, at most.
  std::uint64_t cells_each = 1;
  /// The axis along which each thread has a whole row or column, of which `owners` has only the first cell.
  std::optional<std::size_t> line_axis;
  /// How far a grid-stride loop moves along each axis; 0 for none.
  Spot stride;

  [[nodiscard]] Spot size() const {
    return is_flat ? Spot{array_size.x * array_size.y * array_size.z, 1, 1} : array_size;
  }
  /// Between its spots and the array's. Cells past the end of a flat one go on in further rows, or slices.
  [[nodiscard]] Spot from_array(Spot spot) const;
  [[nodiscard]] Spot to_array(Spot spot) const;

  /// How many blocks lie along each axis of the grid.
  [[nodiscard]] Spot blocks() const;
  /// From block 0.
  [[nodiscard]] Spot shift_of(std::uint64_t block) const;
  [[nodiscard]] Spot first_of(ThreadId thread) const { return firsts[thread.thread] + shift_of(thread.block); }
  /// Around all blocks in the first turn.
  [[nodiscard]] SpotBox grid_box() const;
  /// How many turns it takes to cover the array along each axis.
  [[nodiscard]] Spot turns() const;
  /// Around all blocks in all turns.
  [[nodiscard]] SpotBox reach() const;
  /// The block whose box holds the spot, in any turn, and the spot as if it were block 0's.
  [[nodiscard]] std::optional<std::pair<PlacedThread, Spot>> block_at(Spot spot) const;
  [[nodiscard]] std::optional<PlacedThread> thread_at(Spot spot) const;
  /// Those whose first cell is not in the array.
  [[nodiscard]] std::uint64_t threads_outside() const;
};

}  // namespace wg
