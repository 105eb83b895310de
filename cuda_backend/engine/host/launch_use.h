// What a launch has done with the host's arrays, as far as the checks of the host's side need to know.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "cuda_backend/engine/memory/unwritten_memory.h"
#include "cuda_backend/plan/plan.h"

namespace wg::engine {

struct ArrayUse {
  Array array;
  /// It has read, and written, at least so far from the base.
  std::uint64_t read_end = 0;
  std::uint64_t write_end = 0;
  /// Whether an atomic is among its writes.
  bool has_atomics = false;
};

struct LaunchUse {
  /// Null for a kernel that we did not build.
  const KernelPlan* plan = nullptr;
  /// The global ones, if the launch was counted to its end.
  std::vector<ArrayUse> arrays;
  Touches touches;
  /// As size_arguments().
  std::set<std::uint64_t> sizes;
  std::uint64_t blocks = 0;
  /// Whether a finding has already told of output that it leaves out.
  bool leaves_output_out = false;
  bool has_error = false;
};

/// `footprints` may be null.
[[nodiscard]] std::vector<ArrayUse> array_uses(const KernelPlan& plan, std::span<const Array> arrays,
                                               const Footprints* footprints, StoreEnds ends);

/// The values of the kernel's integer arguments that could be sizes.
[[nodiscard]] std::set<std::uint64_t> integer_arguments(const KernelPlan& plan, void* const* arguments);
/// Those, and the products of two or three of them.
[[nodiscard]] std::set<std::uint64_t> size_arguments(const KernelPlan& plan, void* const* arguments);
/// The names of the integer arguments that are 0.
[[nodiscard]] std::vector<std::string> zero_arguments(const KernelPlan& plan, void* const* arguments);

}  // namespace wg::engine
