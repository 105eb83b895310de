// A profile as the runtime describes a device.
#pragma once

#include <cuda_runtime_api.h>

#include "cuda_backend/profile/profile.h"

namespace wg::engine::cpu {

[[nodiscard]] cudaDeviceProp properties_of(const GpuProfile& profile);

}  // namespace wg::engine::cpu
