// Runs a kernel, one of its clones, or one of the functions that the instrumenter adds to a module.
#pragma once

#include <functional>

#include "tests/driver/fake/gpu.h"

namespace wg::test::fake {

/// As Work::step.
[[nodiscard]] std::function<bool()> kernel_step(Gpu& gpu, const KernelCall& call);

}  // namespace wg::test::fake
