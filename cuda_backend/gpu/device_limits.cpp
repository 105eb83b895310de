#include "cuda_backend/gpu/device_limits.h"

#include <cuda_occupancy.h>
#include <fmt/format.h>

#include <array>

namespace wg::gpu {
namespace {

cudaOccDeviceProp occupancy_properties(const Driver& driver, CUdevice device) {
  const auto get = [&](CUdevice_attribute which) { return driver.attribute(device, which); };
  cudaOccDeviceProp properties;
  properties.computeMajor = get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
  properties.computeMinor = get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  properties.maxThreadsPerBlock = get(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  properties.maxThreadsPerMultiprocessor = get(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR);
  properties.regsPerBlock = get(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK);
  properties.regsPerMultiprocessor = get(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR);
  properties.warpSize = get(CU_DEVICE_ATTRIBUTE_WARP_SIZE);
  properties.sharedMemPerBlock = get(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK);
  properties.sharedMemPerMultiprocessor = get(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR);
  properties.numSms = get(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  properties.sharedMemPerBlockOptin = get(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
  properties.reservedSharedMemPerBlock = get(CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK);
  return properties;
}

std::optional<std::string> broken_dimension(const Driver& driver, CUdevice device, std::string_view what, Dim3 shape,
                                            CUdevice_attribute x_limit) {
  const std::array sizes{shape.x, shape.y, shape.z};
  for (int axis = 0; axis < 3; ++axis) {
    // The attributes for y and z follow that for x.
    const auto limit =
        static_cast<std::uint32_t>(driver.attribute(device, static_cast<CUdevice_attribute>(x_limit + axis)));
    if (sizes[axis] == 0 || sizes[axis] > limit) {
      return fmt::format("The {}'s {} size is {}; it must be from 1 to {}.", what, "xyz"[axis], sizes[axis], limit);
    }
  }
  return std::nullopt;
}

}  // namespace

Device describe_device(const Driver& driver, CUdevice device) {
  const cudaOccDeviceProp properties = occupancy_properties(driver, device);
  std::array<char, 256> name{};
  driver.check(driver.device_name(name.data(), name.size(), device));
  std::size_t memory_bytes = 0;
  driver.check(driver.device_memory(&memory_bytes, device));
  Device description;
  description.name = name.data();
  description.compute_major = properties.computeMajor;
  description.compute_minor = properties.computeMinor;
  description.sm_count = properties.numSms;
  description.warps_per_sm = properties.maxThreadsPerMultiprocessor / kWarpSize;
  description.blocks_per_sm = driver.attribute(device, CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR);
  description.registers_per_sm = properties.regsPerMultiprocessor;
  description.shared_bytes_per_sm = properties.sharedMemPerMultiprocessor;
  description.reserved_shared_bytes = properties.reservedSharedMemPerBlock;
  description.memory_bytes = memory_bytes;
  return description;
}

std::optional<std::string> broken_limit(const Driver& driver, CUdevice device, const LaunchRequest& request) {
  if (auto broken = broken_dimension(driver, device, "grid", request.grid, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X))
    return broken;
  if (auto broken = broken_dimension(driver, device, "block", request.block, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X))
    return broken;
  const std::uint64_t threads = request.block.volume();
  const std::uint64_t device_threads = driver.attribute(device, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  const std::uint64_t kernel_threads = driver.attribute(request.function, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  if (threads > device_threads)
    return fmt::format("The block has {} threads; the GPU allows {}.", threads, device_threads);
  if (threads > kernel_threads) {
    return fmt::format("The block has {} threads; this kernel's {} registers a thread, or its launch bounds, allow {}.",
                       threads, driver.attribute(request.function, CU_FUNC_ATTRIBUTE_NUM_REGS), kernel_threads);
  }
  const std::uint64_t shared = driver.attribute(request.function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
  if (request.dynamic_shared_bytes > shared) {
    return fmt::format("The block asks for {} bytes of dynamic shared memory; this kernel is allowed {}.",
                       request.dynamic_shared_bytes, shared);
  }
  return std::nullopt;
}

std::uint32_t resident_blocks(const Driver& driver, CUfunction function, const LaunchRequest& request,
                              std::uint64_t dynamic_shared_bytes) {
  int blocks = 0;
  driver.check(driver.occupancy(&blocks, function, static_cast<int>(request.block.volume()), dynamic_shared_bytes));
  return blocks;
}

std::unique_ptr<Occupancy> occupancy_of(const Driver& driver, CUdevice device, const LaunchRequest& request) {
  const auto get = [&](CUfunction_attribute which) { return driver.attribute(request.function, which); };
  const cudaOccDeviceProp properties = occupancy_properties(driver, device);
  cudaOccFuncAttributes kernel;
  kernel.maxThreadsPerBlock = get(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  kernel.numRegs = get(CU_FUNC_ATTRIBUTE_NUM_REGS);
  kernel.sharedSizeBytes = get(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
  kernel.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
  kernel.maxDynamicSharedSizeBytes = get(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
  kernel.numBlockBarriers = 1;
  cudaOccDeviceState state;
  state.carveoutConfig = get(CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT);

  auto occupancy = std::make_unique<Occupancy>();
  // The driver has the last word on the count, but only the calculator says why.
  occupancy->blocks_per_sm = resident_blocks(driver, request.function, request, request.dynamic_shared_bytes);
  occupancy->shared_bytes_per_sm = properties.sharedMemPerMultiprocessor;
  cudaOccResult result{};
  std::size_t preferred_bytes = 0;
  if (cudaOccMaxActiveBlocksPerMultiprocessor(&result, &properties, &kernel, &state,
                                              static_cast<int>(request.block.volume()),
                                              request.dynamic_shared_bytes) != CUDA_OCC_SUCCESS ||
      cudaOccSMemPerMultiprocessor(&preferred_bytes, &properties, &state) != CUDA_OCC_SUCCESS) {
    return occupancy;
  }
  occupancy->registers_per_block = result.allocatedRegistersPerBlock;
  occupancy->shared_bytes_per_block = result.allocatedSharedMemPerBlock;
  occupancy->shared_bytes_per_sm = std::max(preferred_bytes, result.allocatedSharedMemPerBlock);
  for (const auto& [factor, resource] : {std::pair{OCC_LIMIT_WARPS, Resource::Warps},
                                         {OCC_LIMIT_REGISTERS, Resource::Registers},
                                         {OCC_LIMIT_SHARED_MEMORY, Resource::SharedMemory},
                                         {OCC_LIMIT_BLOCKS, Resource::Blocks}}) {
    if ((result.limitingFactors & factor) != 0) occupancy->limited_by.push_back(resource);
  }
  return occupancy;
}

}  // namespace wg::gpu
