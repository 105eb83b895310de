#include "core/analysis/races/local_history.h"

#include <bit>

namespace wg {

void LocalHistory::start(std::uint32_t warps) {
  written_.resize(warps);
  for (auto& chunks : written_) {
    for (auto& [number, chunk] : chunks) chunk = {};
  }
}

LaneMask LocalHistory::enter(std::uint32_t warp, const WarpAccess& access, const SyncRule& rule) {
  const bool stores = rule.kind == SiteKind::Store;
  if (!stores && !rule.needs_value) return 0;
  LaneMask unwritten = 0;
  Chunk* chunk = nullptr;
  std::uint64_t number = 0;
  for (LaneMask rest = access.lanes; rest != 0; rest &= rest - 1) {
    const std::uint32_t lane = std::countr_zero(rest);
    const std::uint64_t address = access.address_of(lane);
    if (chunk == nullptr || address / kChunkBytes != number) chunk = &written_[warp][number = address / kChunkBytes];
    // An access is aligned, so it lies in one chunk.
    const std::uint64_t bits = std::uint64_t{rule.used_bytes} << address % kChunkBytes;
    if (stores) (*chunk)[lane] |= bits;
    if (!stores && ((*chunk)[lane] & bits) == 0) unwritten |= 1U << lane;
  }
  return unwritten;
}

}  // namespace wg
