// What a launch has overwritten, so that it can be run again from the start.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "cuda_backend/cpu/memory/device_memory.h"

namespace wg::cpu {

class UndoJournal {
 public:
  UndoJournal() = default;
  /// Past the limit the journal forgets everything.
  explicit UndoJournal(std::uint64_t limit_bytes) : room_bytes_(limit_bytes) {}

  /// Call this before an aligned sector, or less, of the region is written.
  void note(const Region& region, const std::byte* place) {
    if (place < latest_.data() || place >= latest_.data() + latest_.size()) save(region, place);
  }

  [[nodiscard]] bool is_whole() const { return is_whole_; }

  /// Swaps memory with what the journal holds. So the first call undoes the writes, and the next makes them again.
  void exchange();

 private:
  struct Chunk {
    std::span<std::byte> place;
    std::vector<std::byte> bytes;  ///< Empty if all are zero, as in an output that is still fresh.
  };

  void save(const Region& region, const std::byte* place);

  std::uint64_t room_bytes_ = UINT64_MAX;
  bool is_whole_ = true;
  std::map<const std::byte*, Chunk> chunks_;
  std::span<std::byte> latest_;
};

}  // namespace wg::cpu
