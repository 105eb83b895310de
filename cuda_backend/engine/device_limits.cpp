#include "cuda_backend/engine/device_limits.h"

#include <cuda_occupancy.h>
#include <fmt/format.h>

#include <array>
#include <utility>

#include "core/analysis/costs/occupancy.h"
#include "core/trace/rates.h"

namespace wg::engine {
namespace {

cudaOccDeviceProp occupancy_properties(const DeviceAttributes& get) {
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

cudaOccFuncAttributes occupancy_attributes(const KernelAttributes& kernel) {
  cudaOccFuncAttributes function;
  function.maxThreadsPerBlock = kernel(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  function.numRegs = kernel(CU_FUNC_ATTRIBUTE_NUM_REGS);
  function.sharedSizeBytes = kernel(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
  function.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
  function.maxDynamicSharedSizeBytes = kernel(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
  function.numBlockBarriers = 1;
  return function;
}

cudaOccDeviceState occupancy_state(const KernelAttributes& kernel) {
  cudaOccDeviceState state;
  state.carveoutConfig = kernel(CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT);
  return state;
}

std::string excess_text(std::uint64_t wanted, std::uint64_t limit) {
  return fmt::format(" That is {} too many.", wanted - limit);
}

std::optional<std::string> broken_dimension(const DeviceAttributes& device, std::string_view what, Dim3 shape,
                                            CUdevice_attribute x_limit) {
  const std::array sizes{shape.x, shape.y, shape.z};
  for (int axis = 0; axis < 3; ++axis) {
    // The attributes for y and z follow that for x.
    const auto limit = static_cast<std::uint32_t>(device(static_cast<CUdevice_attribute>(x_limit + axis)));
    if (sizes[axis] != 0 && sizes[axis] <= limit) continue;
    const std::string cause = sizes[axis] != 0 ? excess_text(sizes[axis], limit) : "";
    return fmt::format("The {}'s {} size is {}; it must be from 1 to {}.{}", what, "xyz"[axis], sizes[axis], limit,
                       cause);
  }
  return std::nullopt;
}

/// "2048", or "64 × 32 = 2048".
std::string threads_text(Dim3 block) {
  if (block.z > 1) return fmt::format("{} × {} × {} = {}", block.x, block.y, block.z, block.volume());
  return block.y > 1 ? fmt::format("{} × {} = {}", block.x, block.y, block.volume()) : std::to_string(block.x);
}

std::optional<std::string> broken_threads(const DeviceAttributes& device, const KernelAttributes& kernel, Dim3 block) {
  const std::uint64_t threads = block.volume();
  const std::uint64_t device_threads = device(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  const std::uint64_t kernel_threads = kernel(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  if (threads > device_threads) {
    return fmt::format("The block has {} threads; the GPU allows {}.{} A block cannot span SMs.", threads_text(block),
                       device_threads, excess_text(threads, device_threads));
  }
  if (threads <= kernel_threads) return std::nullopt;
  const std::uint64_t registers = kernel(CU_FUNC_ATTRIBUTE_NUM_REGS);
  if (std::cmp_less(kernel_threads, most_threads_with(device, registers))) {
    return fmt::format("The block has {} threads; this kernel's __launch_bounds__ allow {}.{}", threads_text(block),
                       kernel_threads, excess_text(threads, kernel_threads));
  }
  return fmt::format(
      "The block has {} threads of {} registers each, which is {} registers before rounding up. A block can have {}, "
      "which are enough for {} such threads.{}",
      threads_text(block), registers, threads * registers, device(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK),
      kernel_threads, excess_text(threads, kernel_threads));
}

std::optional<std::string> broken_shared(const DeviceAttributes& device, const KernelAttributes& kernel,
                                         std::uint64_t bytes) {
  const std::uint64_t allowed = kernel(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
  if (bytes <= allowed) return std::nullopt;
  const std::uint64_t fixed = kernel(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
  const std::uint64_t most = most_dynamic_shared_bytes(device, kernel);
  return fmt::format(
      "The block asks for {} bytes of dynamic shared memory; this kernel is allowed {}{}.{} {} {}.", bytes, allowed,
      fixed == 0 ? "" : fmt::format(", which is {} less its {} of static shared memory", allowed + fixed, fixed),
      excess_text(bytes, allowed),
      bytes <= most ? "cudaFuncSetAttribute with cudaFuncAttributeMaxDynamicSharedMemorySize can allow up to"
                    : "The most that this GPU can give it is",
      most);
}

std::optional<std::string> broken_cluster(const LaunchShape& shape) {
  if (shape.cluster.volume() == 0) return std::nullopt;
  const std::array grid{shape.grid.x, shape.grid.y, shape.grid.z};
  const std::array cluster{shape.cluster.x, shape.cluster.y, shape.cluster.z};
  for (int axis = 0; axis < 3; ++axis) {
    if (grid[axis] % cluster[axis] == 0) continue;
    return fmt::format("The grid's {} size is {}; it must be a multiple of the cluster's, which is {}.", "xyz"[axis],
                       grid[axis], cluster[axis]);
  }
  return std::nullopt;
}

std::optional<std::string> broken_limit(const DeviceAttributes& device, const KernelAttributes& kernel,
                                        const LaunchShape& shape) {
  if (auto broken = broken_dimension(device, "grid", shape.grid, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X)) return broken;
  if (auto broken = broken_dimension(device, "block", shape.block, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X)) return broken;
  if (auto broken = broken_threads(device, kernel, shape.block)) return broken;
  if (auto broken = broken_cluster(shape)) return broken;
  return broken_shared(device, kernel, shape.dynamic_shared_bytes);
}

/// 0 if no block fits.
int suggested_threads(const DeviceAttributes& device, const KernelAttributes& kernel, std::uint64_t shared_bytes) {
  const cudaOccDeviceProp properties = occupancy_properties(device);
  const cudaOccFuncAttributes function = occupancy_attributes(kernel);
  const cudaOccDeviceState state = occupancy_state(kernel);
  int blocks = 0;
  int threads = 0;
  const cudaOccError status =
      cudaOccMaxPotentialOccupancyBlockSize(&blocks, &threads, &properties, &function, &state, shared_bytes);
  return status == CUDA_OCC_SUCCESS ? threads : 0;
}

}  // namespace

Device describe_device(const DeviceAttributes& device, std::string name, std::uint64_t memory_bytes) {
  const cudaOccDeviceProp properties = occupancy_properties(device);
  Device description;
  description.name = std::move(name);
  description.compute_major = properties.computeMajor;
  description.compute_minor = properties.computeMinor;
  description.sm_count = properties.numSms;
  description.warps_per_sm = properties.maxThreadsPerMultiprocessor / kWarpSize;
  description.blocks_per_sm = device(CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR);
  description.registers_per_sm = properties.regsPerMultiprocessor;
  description.shared_bytes_per_sm = properties.sharedMemPerMultiprocessor;
  description.reserved_shared_bytes = properties.reservedSharedMemPerBlock;
  description.memory_bytes = memory_bytes;
  description.clock_khz = device(CU_DEVICE_ATTRIBUTE_CLOCK_RATE);
  description.dram_bytes_per_us =
      dram_peak(device(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE), device(CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH));
  description.copy_engines = device(CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT);
  description.l2_bytes = device(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
  description.single_to_double_ratio = device(CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO);
  return description;
}

std::unique_ptr<Occupancy> occupancy_of(const DeviceAttributes& device, const KernelAttributes& kernel,
                                        const LaunchShape& shape) {
  return std::make_unique<Occupancy>(
      calculate_occupancy(occupancy_properties(device), occupancy_attributes(kernel), occupancy_state(kernel),
                          static_cast<int>(shape.block.volume()), shape.dynamic_shared_bytes));
}

int most_threads_with(const DeviceAttributes& device, std::uint32_t registers) {
  const cudaOccDeviceProp properties = occupancy_properties(device);
  cudaOccFuncAttributes function;
  function.maxThreadsPerBlock = properties.maxThreadsPerBlock;
  function.numRegs = static_cast<int>(registers);
  const cudaOccDeviceState state;
  for (int threads = properties.maxThreadsPerBlock; threads > 0; threads -= properties.warpSize) {
    cudaOccResult result{};
    cudaOccMaxActiveBlocksPerMultiprocessor(&result, &properties, &function, &state, threads, 0);
    if (result.activeBlocksPerMultiprocessor > 0) return threads;
  }
  return 0;
}

std::optional<std::size_t> available_shared_bytes(const DeviceAttributes& device, const KernelAttributes& kernel,
                                                  int blocks, int threads) {
  const cudaOccDeviceProp properties = occupancy_properties(device);
  const cudaOccFuncAttributes function = occupancy_attributes(kernel);
  const cudaOccDeviceState state = occupancy_state(kernel);
  std::size_t bytes = 0;
  const cudaOccError status =
      cudaOccAvailableDynamicSMemPerBlock(&bytes, &properties, &function, &state, blocks, threads);
  return status == CUDA_OCC_SUCCESS ? std::optional(bytes) : std::nullopt;
}

int most_dynamic_shared_bytes(const DeviceAttributes& device, const KernelAttributes& kernel) {
  return std::max(
      device(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN) - kernel(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES),
      kernel(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES));
}

LaunchBegin launch_begin(const LaunchShape& shape) {
  LaunchBegin begin;
  begin.grid = shape.grid;
  begin.block = shape.block;
  begin.cluster = shape.cluster;
  begin.dynamic_shared_bytes =
      static_cast<std::uint32_t>(std::min<std::uint64_t>(shape.dynamic_shared_bytes, UINT32_MAX));
  return begin;
}

std::optional<std::string> add_resources(LaunchBegin& begin, const DeviceAttributes& device,
                                         const KernelAttributes& kernel, const LaunchShape& shape) {
  begin.registers = kernel(CU_FUNC_ATTRIBUTE_NUM_REGS);
  begin.static_shared_bytes = kernel(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
  begin.local_bytes = kernel(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES);
  begin.suggested_threads = suggested_threads(device, kernel, shape.dynamic_shared_bytes);
  begin.max_threads = kernel(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  begin.max_dynamic_shared_bytes = most_dynamic_shared_bytes(device, kernel);
  std::optional<std::string> broken = broken_limit(device, kernel, shape);
  if (!broken) begin.occupancy = occupancy_of(device, kernel, shape);
  return broken;
}

std::optional<std::string> broken_residency(const LaunchBegin& begin, const Device& device, bool is_cooperative) {
  if (begin.occupancy->blocks_per_sm == 0) return "The block fits on no SM.";
  const std::uint64_t residency = std::uint64_t{begin.occupancy->blocks_per_sm} * device.sm_count;
  if (!is_cooperative || begin.grid.volume() <= residency) return std::nullopt;
  return fmt::format("The cooperative launch has too many blocks: {}, when {} SMs × {} = {} can be resident at once.",
                     begin.grid.volume(), device.sm_count, begin.occupancy->blocks_per_sm, residency);
}

}  // namespace wg::engine
