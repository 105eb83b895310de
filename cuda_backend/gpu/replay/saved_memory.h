// A copy of the program's memory as it was before a launch.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "cuda_backend/engine/memory/memory_map.h"
#include "cuda_backend/gpu/driver/handles.h"
#include "cuda_backend/gpu/replay/surface_arrays.h"

namespace wg::engine::gpu {

class SavedMemory {
 public:
  /// Whether the kernel's code can write to one of the allocations.
  using MayWrite = std::function<bool(const MemoryMap&, const Allocation&)>;

  SavedMemory(const Driver& driver, const Stream& stream, MayWrite may_write)
      : driver_(&driver), stream_(&stream), may_write_(std::move(may_write)) {}

  /// Saves the allocations that are not saved yet: on the device while there is room, else on the host.
  /// Throws std::runtime_error if there is none there either, or if another of the program's threads could see a
  /// replay's writes or lose its own.
  void save(const MemoryMap& memory);
  /// Replays are taken to write to all of this GPU's. Throws std::runtime_error if they cannot all be saved on the
  /// device.
  void save(const SurfaceArrays& arrays);

  /// Says that replays write to the allocation at `base`. A twin's own variables are not saved, and stay as they are.
  void mark_written(std::uint64_t base) {
    if (copies_.contains(base)) written_.insert(base);
  }
  void mark_all_written();

  /// Queues the undoing of a replay.
  void restore_written() const;

  /// Undoes all replays for good. A kernel with races may write elsewhere from one run to the next, so this restores
  /// all device memory that its code can reach; but not what others may have changed meanwhile, unless a replay is
  /// known to write there.
  void restore_for_program() const;

  /// The address, on the device or the host, of the copy of the allocation at `base`.
  [[nodiscard]] std::uint64_t copy_of(std::uint64_t base) const { return copies_.at(base).address; }
  [[nodiscard]] std::uint64_t bytes_on_host() const { return bytes_on_host_; }

 private:
  struct Copy {
    Allocation original;
    std::uint64_t address = 0;
    bool may_be_written = false;
  };

  void restore_arrays() const;
  std::uint64_t reserve_on_host(std::uint64_t bytes);
  void restore(const Copy& copy) const { stream_->copy(copy.original.base, copy.address, copy.original.bytes); }

  const Driver* driver_;
  const Stream* stream_;
  MayWrite may_write_;
  std::map<std::uint64_t, Copy> copies_;
  std::set<std::uint64_t> written_;
  std::vector<CUDA_MEMCPY3D> array_restores_;
  std::vector<std::unique_ptr<DeviceBuffer>> device_buffers_;
  std::vector<std::unique_ptr<std::byte[]>> host_buffers_;
  std::uint64_t bytes_on_host_ = 0;
  std::optional<std::uint64_t> most_on_host_;
};

}  // namespace wg::engine::gpu
