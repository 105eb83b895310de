// The CUDA arrays that kernels may write to through surfaces. They have no addresses, so no probe can tell which.
#pragma once

#include <cuda.h>

#include <cstddef>
#include <map>

namespace wg::engine::gpu {

struct ArrayExtent {
  CUdevice device = 0;
  std::size_t row_bytes = 0;
  std::size_t rows = 1;
  std::size_t layers = 1;

  [[nodiscard]] std::size_t bytes() const { return row_bytes * rows * layers; }
};

struct SurfaceArrays {
  std::map<CUarray, ArrayExtent> extents;
  /// False if there may be others, such as the levels of a mipmap.
  bool is_complete = true;
};

}  // namespace wg::engine::gpu
