// The simulated GPU's global memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <memory>

#include "cuda_backend/engine/memory/memory_map.h"
#include "cuda_backend/engine/memory/unwritten_memory.h"

namespace wg::engine::cpu {

/// The most local memory that a GPU gives a thread.
inline constexpr std::uint32_t kMaxStackBytes = 512 << 10;

enum class MemoryKind {
  /// These have addresses that the host cannot use, as on a real GPU.
  Device,
  Variable,   ///< A __device__ variable.
  Constants,  ///< All of a module's __constant__ variables.
  Texels,     ///< A CUDA array.
  Heap,       ///< All that kernels can get from malloc.
  /// These have the same address for the host and for kernels.
  Managed,
  Pinned,
  Registered,  ///< The host's own.
};

struct Region {
  std::uint64_t base = 0;
  std::uint64_t bytes = 0;
  std::byte* data = nullptr;
  MemoryKind kind = MemoryKind::Device;

  [[nodiscard]] bool holds(std::uint64_t address, std::uint64_t length) const {
    return address - base < bytes && bytes - (address - base) >= length;
  }
  [[nodiscard]] std::byte* at(std::uint64_t address) const { return data + (address - base); }
};

/// Regions have gaps between them, so that an overrun reaches no other array. Device addresses are the same in every
/// run, and never used twice.
class DeviceMemory {
 public:
  explicit DeviceMemory(std::uint64_t capacity_bytes) : capacity_bytes_(capacity_bytes) {}

  /// Zeroed and aligned as cudaMalloc's is. Null if the GPU or the host has no room. `bytes` is not 0. `variable` names
  /// it, and must outlive it.
  const Region* allocate(std::uint64_t bytes, MemoryKind kind, const Array* variable = nullptr);
  /// The same for what the engine cannot do without. Throws std::runtime_error.
  const Region& require(std::uint64_t bytes, MemoryKind kind, const Array* variable);
  /// As require(), for a twin's own variables. It is in no map, and moves no address that the program will get.
  const Region& require_aside(std::uint64_t bytes, MemoryKind kind);
  /// Lets kernels use the host's own memory. Null if some of it is a region already.
  const Region* register_host(void* start, std::uint64_t bytes);
  void note_pitch(std::uint64_t base, Pitch pitch) { map_.note_pitch(base, pitch); }
  /// `region` is one of ours.
  void release(const Region& region);

  /// The region that holds the address. It stays where it is until it is released.
  [[nodiscard]] const Region* find(std::uint64_t address) const;
  /// Whether the address lies among device memory, live or not.
  [[nodiscard]] bool is_among_device_memory(std::uint64_t address) const;
  /// Whether it lies there, or close to other memory. A real GPU maps whole pages, so a stray access there mostly
  /// goes unnoticed.
  [[nodiscard]] bool is_in_mapped_page(std::uint64_t address) const;

  [[nodiscard]] std::uint64_t capacity_bytes() const { return capacity_bytes_; }
  /// Managed and host memory take none of the capacity.
  [[nodiscard]] std::uint64_t free_bytes() const { return capacity_bytes_ - used_bytes_; }

  /// For naming arrays.
  [[nodiscard]] const MemoryMap& map() const { return map_; }

  /// Has what cudaMalloc has given. Whoever writes there must tell it.
  [[nodiscard]] UnwrittenMemory& unwritten() { return unwritten_; }
  [[nodiscard]] const UnwrittenMemory& unwritten() const { return unwritten_; }

 private:
  /// Linux puts programs, heaps and mappings far above this.
  static constexpr std::uint64_t kFirstAddress = std::uint64_t{1} << 45;
  static constexpr std::uint64_t kFirstAddressAside = kFirstAddress - (std::uint64_t{1} << 42);

  struct Free {
    void operator()(void* storage) const { std::free(storage); }
  };

  struct Entry {
    Region region;
    std::unique_ptr<void, Free> storage;
  };

  /// Zeroed, with `gap` bytes on both sides, and at its address on the host. It has no storage if the host has no room.
  [[nodiscard]] static Entry new_entry(std::uint64_t bytes, MemoryKind kind, std::uint64_t gap);
  const Region* add(Entry entry, const Array* variable);

  std::uint64_t capacity_bytes_;
  std::uint64_t used_bytes_ = 0;
  std::uint64_t next_address_ = kFirstAddress;
  std::uint64_t next_address_aside_ = kFirstAddressAside;
  std::uint32_t allocations_ = 0;
  std::map<std::uint64_t, Entry> entries_;
  MemoryMap map_;
  UnwrittenMemory unwritten_;
};

}  // namespace wg::engine::cpu
