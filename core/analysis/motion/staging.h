// What a block does with each array as a whole: where in it the block works, what it stages, and how often that is
// used.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/analysis/motion/block_flow.h"

namespace wg {

/// The cells from `first` to `last`, both included. It starts empty.
struct SpotBox {
  Spot first;
  Spot last{-1, -1, -1};

  void take(Spot spot);
  [[nodiscard]] bool empty() const { return last.x < first.x; }
  [[nodiscard]] Spot size() const { return last - first + Spot{1, 1, 1}; }
  [[nodiscard]] bool holds(Spot spot) const {
    return spot.x >= first.x && spot.x <= last.x && spot.y >= first.y && spot.y <= last.y && spot.z >= first.z &&
           spot.z <= last.z;
  }
};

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

struct Staging {
  /// By array.
  std::vector<ArrayUse> arrays;
  /// Of the values in shared memory that are read at all: those from outside, and those that are computed there.
  Reuse staged;
  Reuse computed;
  /// Of the cells outside that are read, with a use for each read.
  Reuse fetched;
  /// Whether the block reads no staged value from outside twice.
  bool fetches_once = true;
  /// Whether some thread reads a shared value that another wrote.
  bool hands_over = false;
  bool uses_shared = false;
  std::uint64_t shared_updates = 0;
  std::uint64_t global_updates = 0;
  /// The shared slots that are read before anything has written them.
  std::vector<std::uint32_t> unwritten_reads;

  [[nodiscard]] static Staging of(const BlockFlow& flow);
};

/// The read from outside the SM that a write to shared memory passes on or is made of. Null if there is none.
[[nodiscard]] const Touch* origin_of(const BlockFlow& flow, const Touch& write);

}  // namespace wg
