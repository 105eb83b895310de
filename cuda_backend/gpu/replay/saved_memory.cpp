#include "cuda_backend/gpu/replay/saved_memory.h"

#include "cuda_backend/engine/host_threads.h"
#include "cuda_backend/engine/memory/host_memory.h"

namespace wg::engine::gpu {
namespace {

/// Device memory to leave for the passes' own buffers.
constexpr std::size_t kHeadroomBytes = std::size_t{512} << 20;

}  // namespace

std::uint64_t SavedMemory::reserve_on_host(std::uint64_t bytes) {
  if (!most_on_host_) most_on_host_ = host_bytes_for_copies();
  if (bytes_on_host_ + bytes > *most_on_host_)
    throw std::runtime_error("a copy of its memory fits neither on the GPU nor on the host");
  bytes_on_host_ += bytes;
  return reinterpret_cast<std::uint64_t>(
      host_buffers_.emplace_back(std::make_unique_for_overwrite<std::byte[]>(bytes)).get());
}

void SavedMemory::save(const MemoryMap& memory) {
  std::vector<Copy> added;
  std::uint64_t bytes = 0;
  for (const auto& [base, allocation] : memory.by_base()) {
    if (copies_.contains(base)) continue;
    added.push_back({.original = allocation, .may_be_written = may_write_(memory, allocation)});
    bytes += allocation.bytes;
  }
  if (added.empty()) return;
  const auto is_exposed = [](const Copy& copy) { return copy.original.is_shared && copy.may_be_written; };
  if (std::ranges::any_of(added, is_exposed) && has_other_host_threads())
    throw std::runtime_error("it writes to mapped or managed memory, which another host thread may be using");

  std::size_t free_bytes = SIZE_MAX;
  std::size_t total_bytes = 0;
  if (bytes > kSmallBufferBytes) driver_->check(driver_->memory_info(&free_bytes, &total_bytes));
  BufferLayout layout;
  std::vector<Copy*> on_device;
  for (Copy& copy : added) {
    const bool fits = layout.bytes() + copy.original.bytes + kHeadroomBytes <= free_bytes;
    copy.address = fits ? layout.add<std::byte>(copy.original.bytes) : reserve_on_host(copy.original.bytes);
    if (fits) on_device.push_back(&copy);
  }
  if (!on_device.empty()) {
    const DeviceBuffer& buffer =
        *device_buffers_.emplace_back(std::make_unique<DeviceBuffer>(*driver_, layout.bytes()));
    for (Copy* copy : on_device) copy->address += buffer.address();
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
    if ((copy.may_be_written && !copy.original.is_shared) || written_.contains(base)) restore(copy);
  }
  restore_arrays();
  stream_->synchronize();
}

}  // namespace wg::engine::gpu
