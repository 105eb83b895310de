// What a block does with each array as a whole: where in it the block works, what it stages, and how often that is
// used.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/analysis/motion/block_flow.h"
#include "core/analysis/placement/placement.h"

namespace wg {

/// The block's touches of an array between two barriers.
struct ArrayVisit {
  std::uint32_t first_touch = 0;
  std::uint32_t end_touch = 0;
  SpotBox box;
};

struct ArrayUse {
  std::vector<ArrayVisit> visits;
  SpotBox touched;
  bool is_read = false;
  bool is_written = false;
  /// For a shared array: it takes values from outside the SM. For another: a shared one takes values from it.
  bool is_staged = false;
  /// For the tile of a stencil: the cells that some thread is centred on, and those with their neighbours.
  SpotBox centres;
  SpotBox reach;

  [[nodiscard]] bool is_halo(Spot spot) const { return reach.holds(spot) && !centres.holds(spot); }
};

/// How many threads read each of some values.
struct Reuse {
  std::uint64_t values = 0;
  std::uint64_t uses = 0;
  std::uint32_t least = 0;
  std::uint32_t most = 0;

  void add(std::uint32_t readers);
};

/// How neighbouring threads go along a tile when they fill it, and then when they read it.
enum class TileTurn : std::uint8_t { None, RowsToColumns, ColumnsToRows };

struct Staging {
  /// By array.
  std::vector<ArrayUse> arrays;
  /// Of the values in shared memory that are read at all: those from outside, and those that are computed there.
  Reuse staged;
  Reuse computed;
  /// Of the global cells that are read, with a use for each read.
  Reuse fetched;
  /// Whether the block reads no staged value from outside twice.
  bool fetches_once = true;
  /// Whether some thread reads a shared value that another wrote.
  bool hands_over = false;
  bool uses_shared = false;
  TileTurn turn = TileTurn::None;
  /// The first read of shared memory that is out of order.
  std::optional<std::uint32_t> raced_read;
  std::uint64_t shared_updates = 0;
  std::uint64_t global_updates = 0;
  /// The shared slots that are read before anything has written them.
  std::vector<std::uint32_t> unwritten_reads;

  [[nodiscard]] static Staging of(const BlockFlow& flow);
};

/// The read from outside the SM that a write to shared memory passes on or is made of. Null if there is none.
[[nodiscard]] const Touch* origin_of(const BlockFlow& flow, const Touch& write);
/// The write among the first `touches` that last filled a shared slot afresh, whatever has been computed in it since.
[[nodiscard]] const Touch* last_fill(const BlockFlow& flow, const Slot& slot, std::uint32_t touches);

}  // namespace wg
