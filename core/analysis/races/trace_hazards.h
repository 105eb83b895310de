// Finds races and faults of synchronisation in traces.
#pragma once

#include <optional>
#include <span>

#include "core/analysis/races/hazards.h"
#include "core/analysis/races/sync_rules.h"

namespace wg {

struct TraceHazards {
  Hazards hazards;
  /// The blocks whose traces end before their threads do.
  std::vector<std::uint64_t> cut_blocks;
  /// As LooseEnds::count(), if the grid's first block is traced to its end.
  std::optional<std::size_t> loose_ends;
};

/// The traces are of one run of a launch, whose `cluster` is as in LaunchBegin. Clocks matter only for the order in
/// which warps of a block leave a numbered barrier or a flag. Nothing is found that the blocks without a trace, or the
/// rest of a capped one, could explain.
[[nodiscard]] TraceHazards find_hazards(const SyncRules& rules, Dim3 grid, Dim3 block, Dim3 cluster,
                                        std::span<const BlockTrace> traces);

}  // namespace wg
