// Loops over the lanes of a warp.
#pragma once

#include <bit>
#include <cstring>

#include "cuda_backend/cpu/arithmetic/per_lane.h"

namespace wg::engine::cpu {

inline constexpr LaneMask kAllLanes = ~LaneMask{0};

/// Without the processor's own instruction, which the baseline lacks, counting is a call.
[[nodiscard]] inline U32 lane_count(LaneMask lanes) { return lanes == kAllLanes ? kWarpSize : std::popcount(lanes); }

template <class Visit>
void for_each_lane(LaneMask lanes, Visit visit) {
  if (lanes == kAllLanes) {
#pragma GCC unroll 8
    for (U32 lane = 0; lane < kWarpSize; ++lane) visit(lane);
  } else {
    for (; lanes != 0; lanes &= lanes - 1) visit(static_cast<U32>(std::countr_zero(lanes)));
  }
}

/// The lanes for which `test` holds.
template <class Test>
[[nodiscard]] LaneMask lanes_where(LaneMask lanes, Test test) {
  LaneMask found = 0;
  for_each_lane(lanes, [&](U32 lane) { found |= LaneMask{test(lane)} << lane; });
  return found;
}

template <class T>
void write_lane(std::byte* place, U32 lane, T value) {
  const Word<T> word = value;  // NOLINT(bugprone-signed-char-misuse)
  std::memcpy(place + lane * sizeof word, &word, sizeof word);
}

[[nodiscard]] inline U64 read_word(const std::byte* place, U32 lane, bool is_wide) {
  return is_wide ? read_lane<U64>(place, lane) : read_lane<U32>(place, lane);
}

[[nodiscard]] inline LaneMask read_predicate(const std::byte* place) { return read_lane<LaneMask>(place, 0); }

}  // namespace wg::engine::cpu
