// A launch as the program asked for it.
#pragma once

#include <cuda.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "cuda_backend/engine/device_limits.h"

namespace wg::engine::gpu {

/// The others tie a launch to events or to other launches, which a replay must not set off.
inline constexpr std::array kReplayedAttributes{CU_LAUNCH_ATTRIBUTE_COOPERATIVE, CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION,
                                                CU_LAUNCH_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE,
                                                CU_LAUNCH_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT,
                                                CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW};

struct LaunchRequest {
  CUfunction function = nullptr;
  /// The same, for all contexts.
  CUkernel kernel = nullptr;
  Dim3 grid;
  Dim3 block;
  std::uint64_t dynamic_shared_bytes = 0;
  CUstream stream = nullptr;
  void** arguments = nullptr;
  std::vector<CUlaunchAttribute> attributes;
  /// From the attributes or the kernel, once the engine has the launch.
  Dim3 cluster;
  bool is_graph_node = false;
  /// Its kernel has been studied so often that one run of each pass will do.
  bool is_routine = false;

  [[nodiscard]] bool is_cooperative() const {
    return std::ranges::any_of(attributes, [](const CUlaunchAttribute& attribute) {
      return attribute.id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE && attribute.value.cooperative != 0;
    });
  }
  [[nodiscard]] LaunchShape shape() const { return {grid, block, dynamic_shared_bytes, cluster}; }
  [[nodiscard]] bool has_clusters() const { return cluster.volume() != 0; }
  [[nodiscard]] LaunchRequest reshaped(const LaunchShape& shape) const {
    return {function, kernel,    shape.grid, shape.block, shape.dynamic_shared_bytes,
            stream,   arguments, attributes, cluster};
  }
};

/// Makes the program's own launch. Returns the runtime's words for its error, if it was refused.
using RealLaunch = std::function<std::optional<std::string>()>;

}  // namespace wg::engine::gpu
