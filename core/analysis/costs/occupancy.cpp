#include "core/analysis/costs/occupancy.h"

#include <cuda_occupancy.h>

#include <algorithm>

#include "core/analysis/costs/shapes.h"

namespace wg {
namespace {

constexpr std::size_t kDefaultSharedBytes = 48 << 10;

/// Keeps the calculator's arithmetic in range, whatever a recording claims.
int bounded(std::uint64_t number, int most) { return static_cast<int>(std::min<std::uint64_t>(number, most)); }

/// What a Device leaves out follows from the rest on every GPU that CUDA 13 runs on.
cudaOccDeviceProp properties_of(const Device& device) {
  cudaOccDeviceProp gpu;
  gpu.computeMajor = bounded(device.compute_major, 1000);
  gpu.computeMinor = bounded(device.compute_minor, 1000);
  gpu.warpSize = kWarpSize;
  gpu.numSms = static_cast<int>(device.sm_count);
  gpu.maxThreadsPerMultiprocessor = bounded(device.warps_per_sm, 1024) * gpu.warpSize;
  gpu.maxThreadsPerBlock = std::min<int>(gpu.maxThreadsPerMultiprocessor, kMostBlockThreads);
  gpu.regsPerMultiprocessor = gpu.regsPerBlock = bounded(device.registers_per_sm, 1 << 24);
  gpu.sharedMemPerMultiprocessor = device.shared_bytes_per_sm;
  gpu.reservedSharedMemPerBlock = std::min(device.reserved_shared_bytes, device.shared_bytes_per_sm);
  gpu.sharedMemPerBlockOptin = gpu.sharedMemPerMultiprocessor - gpu.reservedSharedMemPerBlock;
  gpu.sharedMemPerBlock = kDefaultSharedBytes;
  return gpu;
}

}  // namespace

Occupancy calculate_occupancy(const cudaOccDeviceProp& gpu, const cudaOccFuncAttributes& kernel,
                              const cudaOccDeviceState& state, int threads, std::size_t dynamic_shared_bytes) {
  Occupancy occupancy;
  occupancy.shared_bytes_per_sm = gpu.sharedMemPerMultiprocessor;
  cudaOccResult result{};
  std::size_t preferred_bytes = 0;
  if (cudaOccMaxActiveBlocksPerMultiprocessor(&result, &gpu, &kernel, &state, threads, dynamic_shared_bytes) !=
          CUDA_OCC_SUCCESS ||
      cudaOccSMemPerMultiprocessor(&preferred_bytes, &gpu, &state) != CUDA_OCC_SUCCESS) {
    return occupancy;
  }
  occupancy.blocks_per_sm = result.activeBlocksPerMultiprocessor;
  occupancy.registers_per_block = result.allocatedRegistersPerBlock;
  occupancy.shared_bytes_per_block = result.allocatedSharedMemPerBlock;
  occupancy.shared_bytes_per_sm = std::max(preferred_bytes, result.allocatedSharedMemPerBlock);
  for (const auto& [factor, resource] : {std::pair{OCC_LIMIT_WARPS, Resource::Warps},
                                         {OCC_LIMIT_REGISTERS, Resource::Registers},
                                         {OCC_LIMIT_SHARED_MEMORY, Resource::SharedMemory},
                                         {OCC_LIMIT_BLOCKS, Resource::Blocks}}) {
    if ((result.limitingFactors & factor) != 0) occupancy.limited_by.push_back(resource);
  }
  return occupancy;
}

BlockNeeds needs_of(const Device& device, const LaunchBegin& begin) {
  BlockNeeds needs{static_cast<std::uint32_t>(bounded(begin.block.volume(), 1 << 20)), begin.registers,
                   std::uint64_t{begin.static_shared_bytes} + begin.dynamic_shared_bytes};
  // The calculator rounds a percentage up to a size that the SM has, which leads back to this one.
  if (begin.occupancy && begin.occupancy->shared_bytes_per_sm < device.shared_bytes_per_sm) {
    needs.carveout =
        static_cast<int>(std::uint64_t{100} * begin.occupancy->shared_bytes_per_sm / device.shared_bytes_per_sm);
  }
  return needs;
}

Occupancy occupancy_on(const Device& device, const BlockNeeds& needs) {
  const cudaOccDeviceProp gpu = properties_of(device);
  cudaOccFuncAttributes kernel;
  kernel.maxThreadsPerBlock = gpu.maxThreadsPerBlock;
  kernel.numRegs = bounded(needs.registers, 1024);
  kernel.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
  kernel.maxDynamicSharedSizeBytes = gpu.sharedMemPerBlockOptin;
  kernel.numBlockBarriers = 1;
  cudaOccDeviceState state;
  state.carveoutConfig = needs.carveout;
  return calculate_occupancy(gpu, kernel, state, bounded(needs.threads, 1 << 20), bounded(needs.shared_bytes, 1 << 30));
}

double warp_share(const Device& device, const Occupancy& occupancy, std::uint64_t threads) {
  const std::uint64_t warps = occupancy.blocks_per_sm * ((threads + kWarpSize - 1) / kWarpSize);
  return device.warps_per_sm == 0 ? 0 : std::min(1.0, static_cast<double>(warps) / device.warps_per_sm);
}

Waves waves_of(const Device& device, const Occupancy& occupancy, std::uint64_t blocks) {
  const std::uint64_t each = std::uint64_t{occupancy.blocks_per_sm} * device.sm_count;
  if (each == 0 || blocks == 0) return {each};
  return {each, (blocks - 1) / each + 1, (blocks - 1) % each + 1};
}

}  // namespace wg
