#include "core/analysis/arrays/array_shapes.h"

#include "core/analysis/arrays/rows.h"

namespace wg {

void shape_arrays(std::span<Array> arrays, const ShapeEvidence& evidence) {
  if (evidence.traces.empty()) return;
  Kernel kernel;
  kernel.sites.assign(evidence.sites.begin(), evidence.sites.end());
  const auto rows = infer_row_elements(arrays, kernel, evidence.launch->block, *evidence.traces.front());
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    Array& array = arrays[i];
    if (array.extents.empty() && rows[i] != 0) array.extents = {array.bytes / array.element_bytes / rows[i], rows[i]};
  }
}

}  // namespace wg
