// What one warp's cp.async costs. Each side's cost depends on the addresses of both. These are the rules by which
// Nsight Compute counts on sm_90; the device probes are tested against the same measurements.
#pragma once

#include <optional>
#include <vector>

#include "core/trace/lanes.h"

namespace wg {

struct LaneCopy {
  std::uint32_t bytes = 4;
  /// As with `.cg`: the bytes go from L2 straight into shared memory.
  bool skips_l1 = false;
  /// It has an operand by which lanes may get zeros instead.
  bool can_fill = false;
  /// The first are among the second.
  LaneMask reading = 0;
  LaneMask writing = 0;
  LaneAddresses global{};
  LaneAddresses shared{};
};

[[nodiscard]] bool is_lane_copy(const Site& site);
/// For either of its two sites. It has no lanes yet.
[[nodiscard]] LaneCopy lane_copy_of(const Site& site);
/// The copy that an event of `warp` is one side of, if it is.
[[nodiscard]] std::optional<LaneCopy> lane_copy_of(const Site& site, const WarpTrace& warp, const TraceEvent& event);

/// In sectors. A copy that skips L1 asks for each sector of shared memory once for each line that fills it.
[[nodiscard]] Tally load_cost(const LaneCopy& copy);
/// In wavefronts. Lanes take turns at a bank of shared memory, and at a bank of L1 if the bytes come through that.
[[nodiscard]] Tally store_cost(const LaneCopy& copy);
/// The lanes that each of those wavefronts serves.
[[nodiscard]] std::vector<LaneMask> wavefronts_of(const LaneCopy& copy);

}  // namespace wg
