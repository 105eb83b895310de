// Global memory as one block sees it, and which parts of it the block has touched.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "cuda_backend/cpu/memory/write_buffer.h"

namespace wg::engine::cpu {

/// An ordered access is atomic or volatile, or names a memory order.
enum class AccessKind { Load, Store, Ordered };

/// One bit for each observer of a block.
using ObserverSet = std::uint16_t;

class RegionUse {
 public:
  struct Traffic {
    std::uint64_t sectors = 0;
    std::uint64_t parts = 0;  ///< As in a Footprint.
  };

  RegionUse(const Region& region, std::uint32_t index);

  /// Its place in GlobalView::uses(), which another region may take later.
  [[nodiscard]] std::uint32_t index() const { return index_; }
  [[nodiscard]] const Region& region() const { return *region_; }

  /// The bit of a footprint for an address in the region.
  [[nodiscard]] std::uint64_t part_at(std::uint64_t address) const {
    // A division is slow, and this estimate is off by one at most.
    const std::uint64_t offset = address - region_->base;
    auto part = static_cast<std::int64_t>(static_cast<double>(static_cast<std::int64_t>(offset)) * parts_per_byte_);
    part += (offset >= (part + 1) * part_bytes_ ? 1 : 0) - (offset < part * part_bytes_ ? 1 : 0);
    return std::uint64_t{1} << part;
  }

  /// Whether the block's write buffer may hold any of these addresses.
  [[nodiscard]] bool may_be_pending(std::uint64_t start, std::uint64_t end) const {
    return start < pending_end_ && pending_start_ < end;
  }
  void note_pending(std::uint64_t start, std::uint64_t end) {
    pending_start_ = std::min(pending_start_, start);
    pending_end_ = std::max(pending_end_, end);
  }
  void forget_pending() {
    pending_start_ = UINT64_MAX;
    pending_end_ = 0;
  }

  Traffic loads;
  Traffic stores;
  /// By AccessKind; empty until they have been asked.
  std::array<std::optional<ObserverSet>, 3> observers;

 private:
  const Region* region_;
  std::uint32_t index_;
  std::uint64_t part_bytes_;
  double parts_per_byte_;
  std::uint64_t pending_start_ = UINT64_MAX;
  std::uint64_t pending_end_ = 0;
};

class GlobalView {
 public:
  explicit GlobalView(const DeviceMemory& memory) : memory_(&memory) {}

  /// Null unless one region holds all the bytes. `hint` speeds up the next call from the same place. The result is
  /// good until the next call.
  [[nodiscard]] RegionUse* find(std::uint64_t address, std::uint64_t bytes, std::uint32_t& hint) {
    return hint < uses_.size() && uses_[hint].region().holds(address, bytes) ? &uses_[hint]
                                                                             : search(address, bytes, hint);
  }

  [[nodiscard]] WriteBuffer& pending() { return pending_; }
  void commit(UndoJournal& journal);

  /// In the order of their first use.
  [[nodiscard]] std::span<RegionUse> uses() { return uses_; }
  void clear() { uses_.clear(); }

 private:
  RegionUse* search(std::uint64_t address, std::uint64_t bytes, std::uint32_t& hint);

  const DeviceMemory* memory_;
  std::vector<RegionUse> uses_;
  WriteBuffer pending_;
};

}  // namespace wg::engine::cpu
