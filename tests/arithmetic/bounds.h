// How far an approximate form may be from what the GPU gave.
#pragma once

#include <cstdint>

#include "tests/arithmetic/forms/cases.h"

namespace wg::test {

[[nodiscard]] bool is_approximate(const Form& form);

/// Whether the difference is within the error that the PTX manual allows, plus the rounding of our own result.
[[nodiscard]] bool is_near_enough(const Form& form, const Values& inputs, std::uint64_t ours, std::uint64_t measured);

}  // namespace wg::test
