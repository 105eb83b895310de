// The shapes that a kernel's traces have shown its arrays to have, for its launches that have no traces.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <tuple>
#include <vector>

#include "cuda_backend/engine/device_limits.h"

namespace wg::engine {

/// Gives `array` the extents, pitches and channels of `other`.
void take_shape(Array& array, const Array& other);

/// Of one kernel. An array is known by its place in the list and its size, so buffers may be swapped.
class CarriedShapes {
 public:
  void remember(std::span<const Array> shaped, const LaunchShape& launch);
  /// Returns whether all of them were worked out for a launch of just this shape.
  bool apply(std::span<Array> arrays, const LaunchShape& launch) const;
  /// The latest list. Its end has what the kernel reaches through other pointers than its arguments.
  [[nodiscard]] std::span<const Array> latest() const { return latest_; }

 private:
  using Key = std::tuple<std::size_t, Space, std::uint64_t>;

  struct Known {
    Array array;
    LaunchShape launch;
  };

  std::map<Key, Known> known_;
  std::vector<Array> latest_;
};

}  // namespace wg::engine
