// What a launch does with each cell of one window.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <cstdlib>
#include <vector>

#include "cuda_backend/engine/launch/executor.h"

namespace wg::engine::cpu {

/// Neighbouring lanes of one access, each `stride` bytes after the one before.
struct LaneRun {
  std::uint64_t address = 0;
  std::int64_t stride = 0;
  std::uint32_t lanes = 0;
  /// Of one lane.
  std::uint32_t bytes = 0;

  auto operator<=>(const LaneRun&) const = default;

  [[nodiscard]] std::uint64_t address_of(std::uint32_t lane) const { return address + lane * stride; }
  [[nodiscard]] std::uint64_t lowest() const { return address_of(stride < 0 ? lanes - 1 : 0); }
  /// From its lowest byte to its highest.
  [[nodiscard]] std::uint64_t span() const { return (lanes - 1) * std::abs(stride) + bytes; }
};

/// A run of lanes costs about as much as one lane, if they lie side by side or on one address.
class WindowUses {
 public:
  /// `base` is the array's.
  WindowUses(std::uint64_t base, const CellWindow& window);

  void read(const LaneRun& run, std::uint64_t times);
  /// The same for each of `turns` runs, each `step` bytes after the one before.
  void read_on(LaneRun run, std::int64_t step, std::uint32_t turns, std::uint64_t times);
  /// In the order in which they take effect. `writer` is that of the first lane, as Cells.writers has it.
  void write(const LaneRun& run, std::uint64_t writer, bool is_atomic);

  /// Fills in the states, writers and reads. Call it once.
  void move_into(CellResult& result);

 private:
  struct Axis {
    std::uint64_t count = 1;
    std::uint64_t step = 0;
  };

  struct IndexRange {
    std::uint64_t first = 0;
    std::uint64_t end = 0;
  };

  [[nodiscard]] std::uint64_t start_of(std::uint64_t cell) const;
  [[nodiscard]] std::uint64_t cells_starting_below(std::uint64_t address) const;
  /// Those that have any of the bytes.
  [[nodiscard]] IndexRange cells_in(std::uint64_t address, std::uint64_t bytes) const;
  /// From the run's lowest byte to its highest.
  [[nodiscard]] IndexRange cells_across(const LaneRun& run) const;
  /// How many of the run's lanes are on each of cells_across(); 0 if that differs from cell to cell.
  [[nodiscard]] std::uint32_t lanes_on_each(const LaneRun& run) const;
  /// Whether the window is dense, and has all the run's bytes.
  [[nodiscard]] bool has_all_of(const LaneRun& run) const;
  void add_reads(IndexRange cells, std::uint64_t times);
  /// `is_again` says whether any of the bytes had been written.
  void note_write(std::uint64_t cell, std::uint64_t writer, bool is_atomic, bool is_again);
  void write_lane(std::uint64_t address, std::uint32_t bytes, std::uint64_t writer, bool is_atomic);

  CellWindow window_;
  /// Of the first cell.
  std::uint64_t start_;
  /// Slices, rows and columns. An axis that goes on from the next with no change of step is merged into it.
  std::array<Axis, 3> axes_;
  /// Whether a cell is never split between two aligned accesses that are at least as wide.
  bool is_aligned_;
  /// Whether it is that, and the cells follow each other with no gaps.
  bool is_dense_;

  std::vector<std::uint8_t> states_;
  /// The rest are empty until they are needed.
  std::vector<std::uint64_t> writers_;
  /// How many more reads each cell has than the one before.
  std::vector<std::uint64_t> read_steps_;
  /// For each byte of each cell, whether an access that is narrower than the cell has written it.
  std::vector<std::uint8_t> written_bytes_;
};

}  // namespace wg::engine::cpu
