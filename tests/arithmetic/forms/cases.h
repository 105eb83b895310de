// The inputs that each form is tried on: edge cases crossed with each other, then seeded random ones.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "tests/arithmetic/forms/forms.h"

namespace wg::test {

/// One lane's inputs or results, zero-extended. Those that the form lacks are zero.
using Values = std::array<std::uint64_t, 4>;

[[nodiscard]] std::vector<Values> cases_of(const Form& form, std::uint32_t random_cases);

}  // namespace wg::test
