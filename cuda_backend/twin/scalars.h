// The numbers and pointers that a variable is made of.
#pragma once

#include <cstdint>
#include <vector>

#include "core/trace/events.h"
#include "cuda_backend/debug/debug_info.h"

namespace wg::twin {

struct Scalar {
  /// Without its file.
  Variable variable;
  /// From the start of the whole.
  std::uint64_t offset = 0;
};

/// In the order of their declarations. None for an array, a large struct, or what the compiler has made up.
[[nodiscard]] std::vector<Scalar> scalars_of(const debug::Variable& variable, const debug::DebugInfo& info);

}  // namespace wg::twin
