// Gives arrays their shapes, from their declarations and from how threads index them.
#pragma once

#include <span>
#include <vector>

#include "core/trace/events.h"

namespace wg {

/// What a launch's shapes are worked out from.
struct ShapeEvidence {
  const LaunchBegin* launch = nullptr;
  /// Those of the traces.
  std::span<const Site> sites;
  std::vector<const BlockTrace*> traces;
};

/// Fills in the extents, row_bytes, slice_bytes and channels of those arrays that have no extents.
void shape_arrays(std::span<Array> arrays, const ShapeEvidence& evidence);

}  // namespace wg
