// The simulated GPU, and what it holds from one launch to the next.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "cuda_backend/cpu/memory/device_heap.h"
#include "cuda_backend/cpu/memory/device_memory.h"
#include "cuda_backend/cpu/memory/kernel_output.h"
#include "cuda_backend/cpu/memory/textures.h"
#include "cuda_backend/engine/device_limits.h"

namespace wg::engine::cpu {

struct SimulatedGpu {
  std::string name;
  std::uint64_t memory_bytes = 0;
  DeviceAttributes attributes;
  std::vector<double> rates;
};

struct KernelLimits {
  /// What kernels can get from malloc.
  std::uint64_t heap_bytes = 0;
  /// For each thread.
  std::uint64_t stack_bytes = 0;
};

struct DeviceState {
  explicit DeviceState(SimulatedGpu gpu)
      : attributes(std::move(gpu.attributes)),
        device(describe_device(attributes, std::move(gpu.name), gpu.memory_bytes)),
        memory(gpu.memory_bytes) {
    device.simulated = true;
    device.rates = std::move(gpu.rates);
  }

  DeviceAttributes attributes;
  Device device;
  DeviceMemory memory;
  Textures textures;
  KernelLimits limits;
  /// These two are made for the first kernel that needs them.
  std::optional<DeviceHeap> heap;
  const Region* workspace = nullptr;
  const Array heap_name{.name = "device heap"};
  const Array workspace_name{.name = "grid barrier"};
  KernelOutput output;
};

}  // namespace wg::engine::cpu
