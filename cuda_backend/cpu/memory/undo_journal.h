// What a launch has overwritten, so that it can be run again from the start, and compared with another.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <string_view>
#include <vector>

#include "core/analysis/costs/request_cost.h"
#include "cuda_backend/cpu/memory/device_memory.h"

namespace wg::engine::cpu {

[[nodiscard]] inline std::size_t offset_in_sector(const std::byte* place) {
  return reinterpret_cast<std::uintptr_t>(place) % kSectorBytes;
}

class UndoJournal {
 public:
  struct Chunk {
    std::span<std::byte> place;
    std::vector<std::byte> bytes;  ///< Empty if all are zero, as in an output that is still fresh.
    /// For each sector that `place` touches, one bit for each byte that was written.
    std::vector<std::uint32_t> written;

    [[nodiscard]] std::size_t sector_of(const std::byte* at) const {
      return reinterpret_cast<std::uintptr_t>(at) / kSectorBytes -
             reinterpret_cast<std::uintptr_t>(place.data()) / kSectorBytes;
    }
    /// One bit for each of `count` bytes of one sector.
    [[nodiscard]] std::uint32_t written_at(const std::byte* at, std::uint32_t count) const {
      return written[sector_of(at)] >> offset_in_sector(at) & UINT32_MAX >> (kSectorBytes - count);
    }
  };

  UndoJournal() = default;
  /// That of a launch of the program's own. It forgets everything past the limit, or sooner if the host lacks room, and
  /// at a write to memory that another of the program's threads could see being undone.
  explicit UndoJournal(std::uint64_t limit_bytes) : limit_bytes_(limit_bytes), asks_host_(true), minds_threads_(true) {}

  UndoJournal(const UndoJournal&) = delete;
  UndoJournal& operator=(const UndoJournal&) = delete;

  /// Call this before the sector of the region that holds `place` is written. `written` has a bit for each byte of it.
  void note(const Region& region, const std::byte* place, std::uint32_t written) {
    if (!is_whole_) return;
    if (latest_ == nullptr || static_cast<std::size_t>(place - latest_->place.data()) >= latest_->place.size())
      save(region, place);
    if (is_whole_) latest_->written[latest_->sector_of(place)] |= written;
  }

  /// The part of the region that is saved together with `place`.
  [[nodiscard]] static std::span<std::byte> chunk_at(const Region& region, const std::byte* place);
  /// Null if nothing was written to the chunk that starts there.
  [[nodiscard]] const Chunk* find(const std::byte* start) const;
  [[nodiscard]] bool touches(const Region& region) const;
  [[nodiscard]] ByteRanges written_in(const Region& region) const;

  /// The bases of the regions that it touches.
  [[nodiscard]] const std::set<std::uint64_t>& regions() const { return regions_; }

  [[nodiscard]] bool is_whole() const { return is_whole_; }
  /// `reason` is a literal that can follow "the launch".
  void forget(std::string_view reason);
  /// Why it is not whole.
  [[nodiscard]] std::string_view reason() const { return reason_; }

  /// Swaps memory with what the journal holds. So the first call undoes the writes, and the next makes them again.
  void exchange();

 private:
  void save(const Region& region, const std::byte* place);

  std::uint64_t limit_bytes_ = UINT64_MAX;
  std::uint64_t held_bytes_ = 0;
  /// Each is cleared once its question has been asked.
  bool asks_host_ = false;
  bool minds_threads_ = false;
  bool is_whole_ = true;
  std::string_view reason_;
  std::set<std::uint64_t> regions_;
  std::map<const std::byte*, Chunk> chunks_;
  Chunk* latest_ = nullptr;
};

}  // namespace wg::engine::cpu
