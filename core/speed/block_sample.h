// What a few traced blocks do in their share of an SM's L1. The model takes all other blocks to do the same.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "core/speed/hardware.h"
#include "core/trace/recording.h"

namespace wg {

/// Sums over the sampled global and local requests of one site.
struct SiteSample {
  double requests = 0;
  double sectors = 0;
  double l1_cycles = 0;
  /// What goes on to L2: all of a store or atomic, and what a load misses.
  double l2_sectors = 0;
  double l2_lines = 0;
  /// Loads that wait for L2, for their own miss or another warp's.
  double waits = 0;
  /// For an atomic: L2 serves each sector in a turn, and lanes with one address in a turn each.
  double turns = 0;
  std::optional<std::size_t> array;
  /// How much more often the warp that runs it most does so than the average warp.
  double lead = 1;
};

/// The same for the reads of one global array, which atomics are too.
struct ArraySample {
  double sectors = 0;
  /// Counting what a block reads again once: in sectors, and in the 64-byte pieces that DRAM moves.
  double distinct_sectors = 0;
  double distinct_pieces = 0;
  /// Requests, and those whose lanes follow no pattern.
  double requests = 0;
  double scattered = 0;
  /// The turns of its atomics, and those of them that fall on the busiest part of L2.
  double turns = 0;
  double busiest_turns = 0;
};

inline constexpr std::uint32_t kDramPieceBytes = 64;
/// So many neighbouring bytes lie in one part of L2, which serves one atomic at a time.
inline constexpr std::uint32_t kL2PartBytes = 512;

struct BlockSample {
  /// By site.
  std::vector<SiteSample> sites;
  /// By array.
  std::map<std::size_t, ArraySample> arrays;
};

/// How many blocks an SM has at once, and how much of its memory is left for L1.
struct SmShare {
  SmShare(const Hardware& hardware, const LaunchBegin& begin);

  [[nodiscard]] std::size_t lines_of_a_block() const;

  double blocks = 1;
  double l1_bytes = 0;
};

/// The traces that it takes, the most typical first.
[[nodiscard]] std::vector<const BlockTrace*> sampled_traces(const Launch& launch);
[[nodiscard]] BlockSample sample_blocks(const Hardware& hardware, const Kernel& kernel, const Launch& launch);

}  // namespace wg
