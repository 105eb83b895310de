// The arrays into which a kernel's pointers or members cut one shared variable.
#pragma once

#include <string_view>
#include <vector>

#include "cuda_backend/engine/memory/formula.h"

namespace wg::engine {

/// In the order of their addresses, and all but `part_of`. None if the pointers only lead into one array.
/// `variable` is the whole's name as in CarvePlan.
[[nodiscard]] std::vector<Array> carved_arrays(const Array& whole, std::string_view variable, const KernelPlan& plan,
                                               const FormulaInputs& inputs);

}  // namespace wg::engine
