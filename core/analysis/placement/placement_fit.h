// Finds the Placement that all traced threads follow, if there is one.
#pragma once

#include <optional>
#include <span>

#include "core/analysis/placement/placement.h"
#include "core/analysis/placement/sightings.h"

namespace wg {

/// A cell and the thread that wrote it, from anywhere in the grid.
struct KnownWriter {
  Spot spot;
  ThreadId thread;
};

/// By the stores, if they follow a rule that also holds for all of `writers`; else by one of the loads.
[[nodiscard]] std::optional<Placement> fit_placement(const LaunchBegin& launch, const Geometry& geometry,
                                                     const ArraySightings& seen, std::span<const KnownWriter> writers);

}  // namespace wg
