#include "cuda_backend/gpu/memory_map.h"

namespace wg::gpu {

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
  unsigned int type = 0;
  unsigned int managed = 0;
  driver.pointer_attribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, address);
  driver.pointer_attribute(&managed, CU_POINTER_ATTRIBUTE_IS_MANAGED, address);
  add({.base = base, .bytes = bytes, .host_visible = type != CU_MEMORYTYPE_DEVICE || managed != 0});
  return true;
}

}  // namespace wg::gpu
