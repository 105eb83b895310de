#include "cuda_backend/gpu/driver/driver_queries.h"

#include <algorithm>
#include <array>
#include <utility>

namespace wg::engine::gpu {
namespace {

DeviceAttributes attributes_of(const Driver& driver, CUdevice device) {
  return [&driver, device](CUdevice_attribute which) { return driver.attribute(device, which); };
}

}  // namespace

Device describe_device(const Driver& driver, CUdevice device) {
  std::array<char, 256> name{};
  driver.check(driver.device_name(name.data(), name.size(), device));
  std::size_t memory_bytes = 0;
  driver.check(driver.device_memory(&memory_bytes, device));
  return engine::describe_device(attributes_of(driver, device), name.data(), memory_bytes);
}

std::optional<std::string> add_resources(LaunchBegin& begin, const Driver& driver, CUdevice device,
                                         const LaunchRequest& request) {
  const auto kernel = [&](CUfunction_attribute which) { return driver.attribute(request.function, which); };
  std::optional<std::string> broken =
      engine::add_resources(begin, attributes_of(driver, device), kernel, request.shape());
  // The driver has the last word on the count, but only the calculator says why.
  if (!broken)
    begin.occupancy->blocks_per_sm = resident_blocks(driver, request.function, request, request.dynamic_shared_bytes);
  return broken;
}

SharedMemoryOptIn::SharedMemoryOptIn(const Driver& driver, const LaunchRequest& request)
    : driver_(&driver), kernel_(request.kernel), device_(driver.current_device()) {
  const auto kernel = [&](CUfunction_attribute which) { return driver.attribute(request.function, which); };
  const int allowed = kernel(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
  if (std::cmp_less_equal(request.dynamic_shared_bytes, allowed)) return;
  const int most = most_dynamic_shared_bytes(attributes_of(driver, device_), kernel);
  // A setting of the CUfunction would override, for good, those that the program makes through the runtime.
  if (driver.kernel_set_attribute(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, most, kernel_, device_) ==
      CUDA_SUCCESS)
    program_bytes_ = allowed;
}

SharedMemoryOptIn::~SharedMemoryOptIn() {
  if (program_bytes_)
    driver_->kernel_set_attribute(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, *program_bytes_, kernel_, device_);
}

std::uint32_t resident_blocks(const Driver& driver, CUfunction function, const LaunchRequest& request,
                              std::uint64_t dynamic_shared_bytes) {
  int blocks = 0;
  driver.check(driver.occupancy(&blocks, function, static_cast<int>(request.block.volume()), dynamic_shared_bytes));
  return blocks;
}

Dim3 cluster_of(const Driver& driver, const LaunchRequest& request) {
  const auto asked =
      std::ranges::find(request.attributes, CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION, &CUlaunchAttribute::id);
  if (asked != request.attributes.end())
    return {asked->value.clusterDim.x, asked->value.clusterDim.y, asked->value.clusterDim.z};
  const auto required = [&](CUfunction_attribute axis) {
    int blocks = 0;
    return driver.function_attribute(&blocks, axis, request.function) == CUDA_SUCCESS
               ? static_cast<std::uint32_t>(blocks)
               : 0;
  };
  const std::uint32_t width = request.function != nullptr ? required(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH) : 0;
  if (width == 0) return {};
  return {width, required(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT),
          required(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH)};
}

int device_at(const Driver& driver, std::uint64_t address) {
  int device = -1;
  return driver.pointer_attribute(&device, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, address) == CUDA_SUCCESS ? device : -1;
}

bool discover(MemoryMap& memory, const Driver& driver, std::uint64_t address) {
  if (memory.take_reached(address)) return true;
  CUdeviceptr base = 0;
  std::size_t bytes = 0;
  // A range that holds known allocations is a pool or a module's data: the address lies in the gaps between them.
  if (driver.memory_range(&base, &bytes, address) != CUDA_SUCCESS || address - base >= bytes ||
      memory.known(base, bytes) != nullptr) {
    return false;
  }
  const auto own = driver.own_buffers.lower_bound(base);
  if (own != driver.own_buffers.end() && *own - base < bytes) return false;
  unsigned int type = 0;
  unsigned int managed = 0;
  driver.pointer_attribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, address);
  driver.pointer_attribute(&managed, CU_POINTER_ATTRIBUTE_IS_MANAGED, address);
  const CUdevice device = driver.current_device();
  const bool is_shared = type != CU_MEMORYTYPE_DEVICE || managed != 0 || device_at(driver, address) != device;
  memory.add({.base = base, .bytes = bytes, .is_shared = is_shared});
  return true;
}

}  // namespace wg::engine::gpu
