// How a launch's threads move through an array, as a few traces show it. All distances are in elements.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/trace/events.h"

namespace wg {

/// So many places, each `stride` from the last. The stride is never negative.
struct WalkAxis {
  std::int64_t stride = 0;
  std::int64_t count = 1;
};

/// The first element that each thread of a block reaches at a site.
struct BlockReach {
  static constexpr std::int64_t kNone = -1;

  Dim3 block;
  /// By thread, from the array's base.
  std::vector<std::int64_t> elements;
};

/// How threads go through an array at one site.
struct Walk {
  /// How many elements the access moves.
  std::int64_t width = 1;
  /// From thread to thread: one for each of the block's dimensions that has several, or for runs of threads and the
  /// threads in them. None if they follow no rule, as when data chooses the index.
  std::vector<WalkAxis> threads;
  /// They are runs, as `threadIdx.x / 64` and `threadIdx.x % 64` make them.
  bool is_split = false;
  /// The runs follow one another backwards.
  bool is_reversed = false;
  /// Of the elements that one thread reaches at this place in the source, in rising order: neighbours, and then runs of
  /// those. None if it reaches one, or follows no rule.
  std::vector<WalkAxis> turns;
  /// The usual distance from one of those turns to the next in time.
  std::int64_t turn_step = 0;
  /// All that the same thread reaches in the array at any site, sorted, and counted from its first at this one.
  std::vector<std::int64_t> own;
  std::vector<BlockReach> blocks;
};

/// By array. Local arrays and those of unknown elements have none.
[[nodiscard]] std::vector<std::vector<Walk>> walks_of(std::span<const Array> arrays, std::span<const Site> sites,
                                                      Dim3 grid, Dim3 block, std::span<const BlockTrace* const> traces);

}  // namespace wg
