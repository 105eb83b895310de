// What the GPU offers, and how a launch fits into it.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "core/trace/events.h"
#include "cuda_backend/gpu/driver.h"
#include "cuda_backend/gpu/launch_request.h"

namespace wg::gpu {

[[nodiscard]] Device describe_device(const Driver& driver, CUdevice device);

/// The limit that the launch breaks, as a sentence.
[[nodiscard]] std::optional<std::string> broken_limit(const Driver& driver, CUdevice device,
                                                      const LaunchRequest& request);

/// How many blocks of the launch's size fit on one SM when they run `function`.
[[nodiscard]] std::uint32_t resident_blocks(const Driver& driver, CUfunction function, const LaunchRequest& request,
                                            std::uint64_t dynamic_shared_bytes);

/// For a launch that breaks no limit.
[[nodiscard]] std::unique_ptr<Occupancy> occupancy_of(const Driver& driver, CUdevice device,
                                                      const LaunchRequest& request);

}  // namespace wg::gpu
