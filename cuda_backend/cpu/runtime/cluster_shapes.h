// Which clusters a kernel can be launched in.
#pragma once

#include "cuda_backend/cpu/runtime/runtime.h"

namespace wg::engine::cpu {

/// The shape that a launch gets which has asked for `asked`, or for none with zeros. Fails the call as a GPU would.
[[nodiscard]] Dim3 cluster_of(const Runtime& runtime, const RegisteredKernel& kernel, Dim3 grid, Dim3 asked);

/// Whatever its __launch_bounds__ say.
[[nodiscard]] std::uint32_t most_blocks_in_cluster(const Runtime& runtime, const RegisteredKernel& kernel);

}  // namespace wg::engine::cpu
