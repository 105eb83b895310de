// Which space a generic address leads into, and which addresses each space has.
#pragma once

#include "cuda_backend/cpu/execute/paths.h"
#include "cuda_backend/cpu/execute/warp_state.h"

namespace wg::engine::cpu {

struct Resolved {
  Space space;
  U64 address;
};

[[nodiscard]] inline Resolved resolve(U64 generic, const Turn& turn) {
  const LaunchState& launch = turn.launch;
  if (const U64 bits = generic - kSharedWindow; bits < kWindowBytes) {
    if (!turn.block.has_neighbours()) return {Space::Shared, bits};
    const ClusterAddress place = ClusterAddress::of(bits);
    return place.rank == turn.block.rank ? Resolved{Space::Shared, place.offset} : Resolved{Space::Cluster, bits};
  }
  if (generic - kLocalWindow < kWindowBytes) return {Space::Local, generic - kLocalWindow};
  if (generic - kArgumentWindow < kWindowBytes) return {kArgumentSpace, generic - kArgumentWindow};
  if (launch.constants.holds(generic, 1)) return {Space::Constant, generic - launch.constants.base};
  return {Space::Global, generic};
}

/// The addresses that are valid in a space other than global memory. For local memory, `data` is that of lane 0.
[[nodiscard]] inline Region extent_of(Space space, U32 lowest_local, const Frame& frame, WarpState& warp,
                                      const Turn& turn) {
  switch (space) {
    case Space::Shared: {
      const U32 start = turn.launch.program->shared_start;
      return {start, turn.block.shared.size() - start, turn.block.shared.data() + start};
    }
    case Space::Local:
      return {lowest_local, frame.end() - lowest_local, warp.local(0) + lowest_local};
    case Space::Constant:
      return {0, turn.launch.constants.bytes, turn.launch.constants.data};
    default:
      return {0, turn.launch.arguments.size(), const_cast<std::byte*>(turn.launch.arguments.data())};
  }
}

}  // namespace wg::engine::cpu
