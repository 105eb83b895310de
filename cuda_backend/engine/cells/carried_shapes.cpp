#include "cuda_backend/engine/cells/carried_shapes.h"

namespace wg::engine {

void take_shape(Array& array, const Array& other) {
  array.extents = other.extents;
  array.row_bytes = other.row_bytes;
  array.slice_bytes = other.slice_bytes;
  array.channels = other.channels;
}

void CarriedShapes::remember(std::span<const Array> shaped, const LaunchShape& launch) {
  for (std::size_t i = 0; i < shaped.size(); ++i) known_[{i, shaped[i].space, shaped[i].bytes}] = {shaped[i], launch};
  latest_.assign(shaped.begin(), shaped.end());
}

bool CarriedShapes::apply(std::span<Array> arrays, const LaunchShape& launch) const {
  bool knows_all = !known_.empty();
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    Array& array = arrays[i];
    const auto found = known_.find({i, array.space, array.bytes});
    const bool fits = found != known_.end() && found->second.array.element_bytes == array.element_bytes;
    if (fits && array.extents.empty()) take_shape(array, found->second.array);
    knows_all =
        knows_all && fits && found->second.launch.grid == launch.grid && found->second.launch.block == launch.block;
  }
  return knows_all;
}

}  // namespace wg::engine
