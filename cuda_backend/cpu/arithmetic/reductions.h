// How a bulk copy joins its elements with those that are there.
#pragma once

#include "cuda_backend/cpu/arithmetic/mode.h"
#include "cuda_backend/cpu/arithmetic/operation.h"

namespace wg::engine::cpu {

/// Null unless a bulk copy has that operation for the type.
[[nodiscard]] AtomicUpdate find_reduction(AtomicOperation operation, DataType type);

}  // namespace wg::engine::cpu
