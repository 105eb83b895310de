// Finds output that a launch leaves out because of how its grid is sized or indexed.
#pragma once

#include <vector>

#include "cuda_backend/engine/memory/launch_arrays.h"
#include "cuda_backend/engine/memory/unwritten_memory.h"

namespace wg::engine {

/// A launch that has been counted to its end.
struct CountedLaunch {
  const KernelPlan& plan;
  void* const* arguments;
  Dim3 grid;
  Dim3 block;
  const Counts& counts;
  StoreEnds ends;
};

/// Warns of each array whose last write is just where it would be if the grid had been rounded down or had its axes
/// swapped, or if the index lacked blockIdx or blockDim.
[[nodiscard]] std::vector<Finding> unwritten_output_findings(const CountedLaunch& launch, const LaunchArrays& arrays);

}  // namespace wg::engine
