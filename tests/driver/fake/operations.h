// What the fake GPU does for each kind of operation.
#pragma once

#include <functional>

#include "tests/driver/fake/gpu.h"

namespace wg::test::fake {

/// Fails for what the driver refuses at once. Memory is checked again when the operation runs.
void check_operation(Gpu& gpu, const Operation& operation);

/// As Work::step.
[[nodiscard]] std::function<bool()> step_of(Gpu& gpu, const Operation& operation);

/// Takes a copy of the arguments.
[[nodiscard]] Operation kernel_operation(Gpu& gpu, const CUDA_KERNEL_NODE_PARAMS& kernel);

[[nodiscard]] int resident_blocks(const Function& function, std::uint64_t threads, std::uint64_t shared_bytes);

}  // namespace wg::test::fake
