// Finds the end of an output that a grid leaves out because its size was rounded down.
#pragma once

#include <vector>

#include "cuda_backend/engine/memory/launch_arrays.h"
#include "cuda_backend/engine/memory/unwritten_memory.h"

namespace wg::engine {

/// Warns of each array whose last write is the last thread's, where the grid is the quotient of the array's size and
/// the block's with a remainder left over.
[[nodiscard]] std::vector<Finding> unwritten_output_findings(const KernelPlan& plan, void* const* arguments, Dim3 grid,
                                                             Dim3 block, const LaunchArrays& arrays, StoreEnds ends);

}  // namespace wg::engine
