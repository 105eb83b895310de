// Where a finding shows a stamped access.
#pragma once

#include "core/analysis/races/clocks.h"
#include "core/trace/cluster_address.h"

namespace wg {

[[nodiscard]] inline Moment stamp_moment(const Stamp& stamp, std::uint32_t lane, Space space, std::uint64_t address) {
  return {stamp.block, address, stamp.warp * kWarpSize + lane, stamp.site, stamp.after_barriers, space};
}

/// In Space::Cluster if the memory is another block's, as a trace has it.
[[nodiscard]] inline Moment shared_moment(const Stamp& stamp, std::uint32_t lane, ClusterAddress at) {
  return at.rank == stamp.rank ? stamp_moment(stamp, lane, Space::Shared, at.offset)
                               : stamp_moment(stamp, lane, Space::Cluster, at.bits());
}

}  // namespace wg
