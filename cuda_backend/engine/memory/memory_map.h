// The global memory that a kernel may touch.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <set>
#include <span>

#include "core/trace/events.h"

namespace wg::engine {

/// The rows that cudaMallocPitch or cudaMalloc3D was asked for. All 0 for other memory.
struct Pitch {
  std::uint64_t row_bytes = 0;
  /// Without the padding.
  std::uint64_t used_bytes = 0;
  /// 0 for a matrix.
  std::uint64_t rows_per_slice = 0;
};

struct Allocation {
  std::uint64_t base = 0;
  std::uint64_t bytes = 0;
  /// Managed, mapped or another GPU's, so others may use it while a launch is stopped.
  bool is_shared = false;
  int device = -1;           ///< The GPU that it was allocated on, if it is device memory of the program's own making.
  std::uint32_t number = 0;  ///< Counts the program's allocations from 1; 0 if it was not seen being made.
  const Array* variable = nullptr;  ///< Its description, if it is a __device__ or __managed__ variable.
  Pitch pitch;
};

/// Whether the host can read there. The address space that the driver reserves for device memory is mapped too, but
/// without access.
[[nodiscard]] bool is_host_memory(std::uint64_t address);
/// Returns whether it could.
[[nodiscard]] bool read_host_memory(std::uint64_t address, std::span<std::uint8_t> into);

class MemoryMap {
 public:
  MemoryMap() = default;
  /// A part of `whole`, which must outlive it and stay as it is. It starts with the variables, and can take any
  /// allocation that is no other GPU's than `device`.
  MemoryMap(const MemoryMap& whole, int device);

  /// Replaces what it overlaps: that was freed unseen.
  void add(const Allocation& allocation);
  void remove(std::uint64_t base);
  /// Does nothing unless an allocation starts there.
  void note_pitch(std::uint64_t base, Pitch pitch);

  /// Also remembers for a while where it was.
  void note_freed(const Allocation& allocation);
  [[nodiscard]] bool was_freed(std::uint64_t address) const;

  /// Takes the allocation of the whole that holds the address. Returns whether that has added anything.
  bool take(std::uint64_t address);
  /// The same for an address that a kernel has reached. One that has followed several pointers may follow any, so
  /// then all is taken.
  bool take_reached(std::uint64_t address);
  void take_all();
  /// As overlapping(), in this or else in what it can take.
  [[nodiscard]] const Allocation* known(std::uint64_t base, std::uint64_t bytes = 1) const;
  /// The map that this is a part of, or else this.
  [[nodiscard]] const MemoryMap& whole() const { return whole_ != nullptr ? *whole_ : *this; }

  /// The allocation that holds the address.
  [[nodiscard]] const Allocation* find(std::uint64_t address) const;

  /// One of those that the range touches.
  [[nodiscard]] const Allocation* overlapping(std::uint64_t base, std::uint64_t bytes) const;

  [[nodiscard]] const std::map<std::uint64_t, Allocation>& by_base() const { return by_base_; }

 private:
  [[nodiscard]] bool can_take(const Allocation& allocation) const {
    return allocation.device < 0 || allocation.device == device_;
  }

  std::map<std::uint64_t, Allocation> by_base_;
  std::set<std::uint64_t> variables_;
  std::deque<Allocation> freed_;
  const MemoryMap* whole_ = nullptr;
  int device_ = -1;
  std::uint32_t reached_ = 0;
};

}  // namespace wg::engine
