// Arrivals and waits, at every barrier but the block's own.
#pragma once

#include <string>

#include "cuda_backend/cpu/execute/warp_state.h"

namespace wg::engine::cpu {

// All of these throw BlockFailure for a barrier in memory that is not there.

/// Returns false, having done nothing, if the block must first wait until it runs alone.
[[nodiscard]] bool execute_signal(const Op& op, LaneMask lanes, WarpState& warp, const Turn& turn);

/// Those of the lanes for which an Await is over.
[[nodiscard]] LaneMask lanes_let_through(const Op& op, LaneMask lanes, WarpState& warp, const Turn& turn);
/// For lanes that it lets through.
void finish_wait(const Op& op, LaneMask lanes, WarpState& warp, const Turn& turn);
/// Whether the wait may end in failure too.
[[nodiscard]] bool only_tries(const Op& op);
void fail_wait(const Op& op, LaneMask lanes, WarpState& warp);

/// What the first of the lanes waits for in vain.
struct Lack {
  /// As BlockFailure::detail.
  std::string text;
  /// Whether it is bytes. Other waits are then likely to be stuck because this one is.
  bool is_of_bytes = false;
};

[[nodiscard]] Lack lack_of(const Op& op, LaneMask lanes, WarpState& warp, const Turn& turn);

}  // namespace wg::engine::cpu
