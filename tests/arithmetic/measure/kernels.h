// The PTX that runs forms on a GPU.
#pragma once

#include <span>
#include <string>

#include "tests/arithmetic/forms/forms.h"

namespace wg::test {

/// The oldest architecture that has every form.
inline constexpr int kComputeMajor = 9;
inline constexpr unsigned kBlockThreads = 128;

/// Has a kernel `form_N(const Values* inputs, Values* results, unsigned cases)` for each, with a thread a case.
[[nodiscard]] std::string module_text(std::span<const Form> forms);

}  // namespace wg::test
