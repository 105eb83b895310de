#include "cuda_backend/gpu/memory_map.h"

namespace wg::gpu {

int device_at(const Driver& driver, std::uint64_t address) {
  int device = -1;
  return driver.pointer_attribute(&device, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, address) == CUDA_SUCCESS ? device : -1;
}

void MemoryMap::remove_other_devices(CUdevice device) {
  std::erase_if(by_base_, [&](const auto& entry) { return entry.second.device >= 0 && entry.second.device != device; });
}

void MemoryMap::add(const Allocation& allocation) {
  if (allocation.bytes == 0) return;
  while (const Allocation* stale = overlapping(allocation.base, allocation.bytes)) remove(stale->base);
  by_base_.emplace(allocation.base, allocation);
}

const Allocation* MemoryMap::find(std::uint64_t address) const { return overlapping(address, 1); }

const Allocation* MemoryMap::overlapping(std::uint64_t base, std::uint64_t bytes) const {
  auto last = by_base_.upper_bound(base + (bytes - 1));
  if (last == by_base_.begin()) return nullptr;
  const Allocation& allocation = (--last)->second;
  return allocation.base + allocation.bytes > base ? &allocation : nullptr;
}

bool MemoryMap::discover(const Driver& driver, std::uint64_t address) {
  CUdeviceptr base = 0;
  std::size_t bytes = 0;
  // A range that holds known allocations is a pool or a module's data: the address lies in the gaps between them.
  if (driver.memory_range(&base, &bytes, address) != CUDA_SUCCESS || address - base >= bytes ||
      overlapping(base, bytes) != nullptr) {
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
  add({.base = base, .bytes = bytes, .is_shared = is_shared});
  return true;
}

}  // namespace wg::gpu
