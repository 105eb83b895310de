// Works out a plan's formulas, which are the same for all threads of a launch.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "cuda_backend/plan/plan.h"

namespace wg::engine {

struct FormulaInputs {
  /// The bytes of each.
  std::span<const std::string> arguments;
  Dim3 grid;
  Dim3 block;
};

/// Empty for a formula with no terms, or with no result.
[[nodiscard]] std::optional<std::int64_t> formula_value(std::span<const Term> formula, const FormulaInputs& inputs);

}  // namespace wg::engine
