// What a kernel's code and arguments tell of the allocations that it will use, before it has run.
#pragma once

#include <cstdint>

#include "cuda_backend/engine/memory/memory_map.h"
#include "cuda_backend/plan/plan.h"

namespace wg::engine {

/// Up to so many allocations, going through all of them costs a launch less than finding out which it needs.
inline constexpr std::size_t kFewAllocations = 64;

/// The part of `whole` to begin with, so that a launch does not pay for all that the program has allocated.
[[nodiscard]] MemoryMap launch_memory(const KernelPlan& plan, void* const* arguments, const MemoryMap& whole,
                                      int device = -1);

/// The value of a parameter that is a pointer.
[[nodiscard]] std::uint64_t pointer_argument(void* const* arguments, std::size_t parameter);

/// The allocation that the access at a site is to. Null unless it goes through a parameter.
[[nodiscard]] const Allocation* allocation_at(const KernelPlan& plan, std::uint32_t site, void* const* arguments,
                                              const MemoryMap& memory);

[[nodiscard]] bool may_write(const KernelPlan& plan, void* const* arguments, const MemoryMap& memory,
                             const Allocation& allocation);

}  // namespace wg::engine
