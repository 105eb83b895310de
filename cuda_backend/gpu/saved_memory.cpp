#include "cuda_backend/gpu/saved_memory.h"

#include <unistd.h>

namespace wg::gpu {
namespace {

/// Device memory to leave for the passes' own buffers.
constexpr std::size_t kHeadroomBytes = std::size_t{512} << 20;

}  // namespace

std::uint64_t SavedMemory::reserve_on_host(std::uint64_t bytes) {
  // Linux would grant more, and then kill the program for using it.
  const auto limit = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) / 2 * sysconf(_SC_PAGESIZE);
  if (bytes_on_host_ + bytes > limit)
    throw std::runtime_error("a copy of its memory fits neither on the GPU nor on the host");
  bytes_on_host_ += bytes;
  return reinterpret_cast<std::uint64_t>(
      host_buffers_.emplace_back(std::make_unique_for_overwrite<std::byte[]>(bytes)).get());
}

void SavedMemory::save(const MemoryMap& memory) {
  if (copies_.size() == memory.by_base().size()) return;
  std::size_t free_bytes = 0;
  std::size_t total_bytes = 0;
  driver_->check(driver_->memory_info(&free_bytes, &total_bytes));

  BufferLayout layout;
  std::vector<Copy> on_device;
  std::vector<Copy> added;
  for (const auto& [base, allocation] : memory.by_base()) {
    if (copies_.contains(base)) continue;
    if (layout.bytes() + allocation.bytes + kHeadroomBytes <= free_bytes) {
      on_device.push_back({allocation, layout.add<std::byte>(allocation.bytes)});
    } else {
      added.push_back({allocation, reserve_on_host(allocation.bytes)});
    }
  }
  if (!on_device.empty()) {
    const DeviceBuffer& buffer =
        *device_buffers_.emplace_back(std::make_unique<DeviceBuffer>(*driver_, layout.bytes()));
    for (const Copy& copy : on_device) added.push_back({copy.original, buffer.address() + copy.address});
  }
  for (const Copy& copy : added) {
    stream_->copy(copy.address, copy.original.base, copy.original.bytes);
    copies_.emplace(copy.original.base, copy);
  }
  stream_->synchronize();
}

void SavedMemory::save(const SurfaceArrays& arrays) {
  if (!arrays.is_complete) throw std::runtime_error("it writes to a surface whose array may not be known");
  for (const auto& [array, extent] : arrays.extents) {
    if (extent.device != driver_->current_device()) continue;
    const CUdeviceptr copy =
        device_buffers_.emplace_back(std::make_unique<DeviceBuffer>(*driver_, extent.bytes()))->address();
    const CUDA_MEMCPY3D saving{.srcMemoryType = CU_MEMORYTYPE_ARRAY,
                               .srcArray = array,
                               .dstMemoryType = CU_MEMORYTYPE_DEVICE,
                               .dstDevice = copy,
                               .dstPitch = extent.row_bytes,
                               .dstHeight = extent.rows,
                               .WidthInBytes = extent.row_bytes,
                               .Height = extent.rows,
                               .Depth = extent.layers};
    driver_->check(driver_->copy_3d(&saving, stream_->get()));
    array_restores_.push_back({.srcMemoryType = CU_MEMORYTYPE_DEVICE,
                               .srcDevice = copy,
                               .srcPitch = extent.row_bytes,
                               .srcHeight = extent.rows,
                               .dstMemoryType = CU_MEMORYTYPE_ARRAY,
                               .dstArray = array,
                               .WidthInBytes = extent.row_bytes,
                               .Height = extent.rows,
                               .Depth = extent.layers});
  }
}

void SavedMemory::restore_arrays() const {
  for (const CUDA_MEMCPY3D& copy : array_restores_) driver_->check(driver_->copy_3d(&copy, stream_->get()));
}

void SavedMemory::mark_all_written() {
  for (const auto& [base, copy] : copies_) written_.insert(base);
}

void SavedMemory::restore_written() const {
  for (const std::uint64_t base : written_) restore(copies_.at(base));
  restore_arrays();
}

void SavedMemory::restore_for_program() const {
  for (const auto& [base, copy] : copies_) {
    if (!copy.original.is_shared || written_.contains(base)) restore(copy);
  }
  restore_arrays();
  stream_->synchronize();
}

}  // namespace wg::gpu
