// What a launch's arguments say about the memory that each access may reach.
#pragma once

#include <cstddef>

#include "cuda_backend/engine/memory/memory_map.h"
#include "cuda_backend/plan/plan.h"

namespace wg::engine {

/// The memory that a pointer parameter points into.
struct ParameterTarget {
  const Allocation* allocation = nullptr;
  /// Whether an access through the parameter is wrong anywhere else. A pointer into the middle of an allocation may be
  /// a shifted one to its neighbour, as `a - 1` is, and an `end` may be the start of the next.
  bool confines = false;
};

[[nodiscard]] ParameterTarget target_of(const KernelPlan& plan, void* const* arguments, std::size_t parameter,
                                        const MemoryMap& memory);

}  // namespace wg::engine
