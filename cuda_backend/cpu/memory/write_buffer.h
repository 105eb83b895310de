// The stores of one block that other blocks cannot see yet.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "core/analysis/costs/request_cost.h"
#include "cuda_backend/cpu/memory/undo_journal.h"

namespace wg::engine::cpu {

class WriteBuffer {
 public:
  /// `place` lies in the region.
  void write(const Region& region, std::byte* place, std::span<const std::byte> bytes);
  /// Lays what was written over `bytes`, which were read from `place` and lie in one sector.
  void overlay(const std::byte* place, std::span<std::byte> bytes) const;
  /// Whether any of the bytes, which lie in one sector, was written.
  [[nodiscard]] bool holds_any(const std::byte* place, std::uint32_t bytes) const;
  /// Makes the stores, and forgets them.
  void commit(UndoJournal& journal);

  [[nodiscard]] bool is_empty() const { return sectors_.empty(); }
  /// It still takes more, but its block should pause.
  [[nodiscard]] bool is_full() const { return sectors_.size() >= kFullSectors; }

 private:
  static constexpr std::size_t kFullSectors = 4096;

  struct Sector {
    std::byte* place = nullptr;
    const Region* region = nullptr;
    std::uint32_t written = 0;  ///< One bit for each byte.
    std::uint32_t slot = 0;
    std::array<std::byte, kSectorBytes> bytes;
  };

  /// Where the sector is in `slots_`, or would be.
  [[nodiscard]] std::uint32_t slot_of(const std::byte* place) const;
  Sector& sector_at(const Region& region, std::byte* place);

  std::vector<Sector> sectors_;
  std::vector<std::pair<const Region*, const std::byte*>> strays_;
  /// An open hash table of indices into `sectors_`, plus 1. A general one would allocate for every store.
  std::vector<std::uint32_t> slots_ = std::vector<std::uint32_t>(256);
};

}  // namespace wg::engine::cpu
