// Gives arrays their shapes, from their declarations and from how threads index them.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/trace/events.h"

namespace wg {

struct Launch;

/// What a kernel's index arithmetic says of an array, in elements: that its index is `row * columns + column`, or
/// `(slice * rows + row) * columns + column`.
struct WrittenShape {
  std::size_t array = 0;
  std::uint64_t columns = 0;
  /// 0 for a matrix.
  std::uint64_t rows = 0;
};

/// What a launch's shapes are worked out from.
struct ShapeEvidence {
  const LaunchBegin* launch = nullptr;
  /// Those of the traces.
  std::span<const Site> sites;
  std::vector<const BlockTrace*> traces;
  /// Their names tell a width from a stride.
  std::span<const Parameter> parameters;
  /// For where addresses cannot tell, as when a thread works out its row and column from one index.
  std::vector<WrittenShape> written;
};

/// Fills in the extents, row_bytes, slice_bytes and channels of those arrays that have no extents. A vector keeps none,
/// and so does an array whose shape is in doubt.
void shape_arrays(std::span<Array> arrays, const ShapeEvidence& evidence);

/// A launch's arrays, with the shapes that its traces show where its engine has given none.
[[nodiscard]] std::vector<Array> shaped_arrays(const Kernel& kernel, const Launch& launch);

}  // namespace wg
