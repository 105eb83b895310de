#include "tests/driver/fake/operations.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "tests/driver/fake/device.h"
#include "tests/driver/fake/kernel_runs.h"

namespace wg::test::fake {
namespace {

/// An array is one row of memory, and its handle is its address.
std::byte* copy_end(const Memory& memory, CUmemorytype type, const void* host, CUdeviceptr device, CUarray array,
                    std::size_t bytes) {
  if (type == CU_MEMORYTYPE_ARRAY) return memory.on_device(reinterpret_cast<std::uint64_t>(array), bytes);
  if (type == CU_MEMORYTYPE_DEVICE) return memory.on_device(device, bytes);
  return memory.anywhere(type == CU_MEMORYTYPE_HOST ? reinterpret_cast<std::uint64_t>(host) : device, bytes);
}

std::byte* source_of(const Memory& memory, const CUDA_MEMCPY3D& copy) {
  return copy_end(memory, copy.srcMemoryType, copy.srcHost, copy.srcDevice, copy.srcArray,
                  (copy.Height - 1) * copy.srcPitch + copy.WidthInBytes);
}

std::byte* destination_of(const Memory& memory, const CUDA_MEMCPY3D& copy) {
  return copy_end(memory, copy.dstMemoryType, copy.dstHost, copy.dstDevice, copy.dstArray,
                  (copy.Height - 1) * copy.dstPitch + copy.WidthInBytes);
}

void check_kernel(const Function& function, const KernelCall& call) {
  require(call.grid.volume() > 0 && call.block.volume() > 0 && call.block.volume() <= kMaxBlockThreads,
          "a launch of an impossible shape");
  require(
      std::cmp_less_equal(call.shared_bytes, function.attributes.at(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)),
      "a launch with more shared memory than its function is allowed");
}

}  // namespace

void check_operation(Gpu& gpu, const Operation& operation) {
  if (operation.type == CU_GRAPH_NODE_TYPE_KERNEL) {
    check_kernel(gpu.functions[operation.kernel.function], operation.kernel);
  } else if (operation.type == CU_GRAPH_NODE_TYPE_MEMCPY) {
    const CUDA_MEMCPY3D& copy = operation.copy;
    require(copy.Depth == 1 && copy.srcXInBytes + copy.dstXInBytes == 0,
            "a copy of other than whole rows of one slice, which this driver lacks", CUDA_ERROR_NOT_SUPPORTED);
    source_of(gpu.memory, copy);
    destination_of(gpu.memory, copy);
  } else if (operation.type == CU_GRAPH_NODE_TYPE_MEMSET) {
    require(operation.fill.elementSize * operation.fill.height == 1,
            "a fill of other than one row of bytes, which this driver lacks", CUDA_ERROR_NOT_SUPPORTED);
    static_cast<void>(gpu.memory.on_device(operation.fill.dst, operation.fill.width));
  }
}

std::function<bool()> step_of(Gpu& gpu, const Operation& operation) {
  if (operation.type == CU_GRAPH_NODE_TYPE_KERNEL) return kernel_step(gpu, operation.kernel);
  return [&memory = gpu.memory, operation] {
    const CUDA_MEMCPY3D& copy = operation.copy;
    const CUDA_MEMSET_NODE_PARAMS& fill = operation.fill;
    for (std::size_t row = 0; operation.type == CU_GRAPH_NODE_TYPE_MEMCPY && row < copy.Height; ++row) {
      std::memcpy(destination_of(memory, copy) + row * copy.dstPitch, source_of(memory, copy) + row * copy.srcPitch,
                  copy.WidthInBytes);
    }
    if (operation.type == CU_GRAPH_NODE_TYPE_MEMSET)
      std::memset(memory.on_device(fill.dst, fill.width), static_cast<int>(fill.value), fill.width);
    if (operation.type == CU_GRAPH_NODE_TYPE_HOST) operation.host_call.fn(operation.host_call.userData);
    return true;
  };
}

Operation kernel_operation(Gpu& gpu, const CUDA_KERNEL_NODE_PARAMS& kernel) {
  KernelCall call{kernel.func,
                  {kernel.gridDimX, kernel.gridDimY, kernel.gridDimZ},
                  {kernel.blockDimX, kernel.blockDimY, kernel.blockDimZ},
                  kernel.sharedMemBytes};
  for (const std::size_t bytes : gpu.functions[kernel.func].parameter_bytes) {
    require(kernel.kernelParams != nullptr, "a launch without its arguments");
    const auto* value = static_cast<const std::byte*>(kernel.kernelParams[call.arguments.size()]);
    call.arguments.emplace_back(value, value + bytes);
  }
  return {.type = CU_GRAPH_NODE_TYPE_KERNEL, .kernel = std::move(call)};
}

int resident_blocks(const Function& function, std::uint64_t threads, std::uint64_t shared_bytes) {
  const std::uint64_t lanes = (threads + kWarpSize - 1) / kWarpSize * kWarpSize;
  return static_cast<int>(
      std::min<std::uint64_t>({kBlocksPerSm, kThreadsPerSm / lanes,
                               kRegistersPerSm / (lanes * function.attributes.at(CU_FUNC_ATTRIBUTE_NUM_REGS)),
                               kSharedBytesPerSm / (shared_bytes + kReservedSharedBytes)}));
}

}  // namespace wg::test::fake
