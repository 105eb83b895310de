// The barriers of one block.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "core/analysis/races/block_checks.h"

namespace wg::engine::cpu {

/// One bit for each warp of a block.
using WarpMask = std::uint32_t;

struct BarrierVotes {
  std::uint32_t yes = 0;
  std::uint32_t all = 0;
};

class Barriers {
 public:
  /// Of those that instructions name by number.
  static constexpr std::uint32_t kCount = 16;

  /// `threads` is how many the barrier waits for, or 0 for the whole block.
  void arrive(std::uint32_t number, std::uint32_t threads, std::uint32_t warp, LaneMask lanes, LaneMask yes) {
    State& state = states_[number];
    state.threads = threads;
    state.lanes[warp] |= lanes;
    state.votes.yes += std::popcount(yes & lanes);
    state.votes.all += std::popcount(lanes);
    in_use_ |= 1U << number;
  }

  /// Call this when a warp has run. It has arrived once all its `live` lanes have, so exited threads do not count.
  /// Calls `open` with the number and votes of each barrier that is complete, the warps that have arrived there, and
  /// its `threads`.
  template <class Open>
  void update(std::uint32_t warp, LaneMask live, WarpMask running, Open open) {
    for (std::uint32_t rest = in_use_; rest != 0; rest &= rest - 1) {
      const std::uint32_t number = std::countr_zero(rest);
      State& state = states_[number];
      if (state.lanes[warp] != 0 && (live & ~state.lanes[warp]) == 0) state.warps |= 1U << warp;
      const bool has_enough = state.threads != 0 && std::popcount(state.warps) * kWarpSize >= state.threads;
      if (!has_enough && (running & ~state.warps) != 0) continue;
      open(number, state.votes, state.warps, state.threads);
      state = {};
      in_use_ &= ~(1U << number);
    }
  }

 private:
  struct State {
    std::array<LaneMask, kWarpSize> lanes{};
    WarpMask warps = 0;
    std::uint32_t threads = 0;
    BarrierVotes votes;
  };

  std::array<State, kCount> states_{};
  std::uint32_t in_use_ = 0;
};

/// Whether a barrier is that of __syncthreads(). `threads` is as in Barriers::arrive().
[[nodiscard]] constexpr bool is_for_all(std::uint32_t number, std::uint32_t threads) {
  return number == BlockChecks::kBlockBarrier && threads == 0;
}

}  // namespace wg::engine::cpu
