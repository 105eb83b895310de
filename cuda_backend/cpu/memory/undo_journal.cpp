#include "cuda_backend/cpu/memory/undo_journal.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "cuda_backend/engine/host_threads.h"
#include "cuda_backend/engine/memory/host_memory.h"

namespace wg::engine::cpu {
namespace {

constexpr std::uint64_t kChunkBytes = std::uint64_t{32} << 10;
/// Up to here it is not worth asking the host for its room.
constexpr std::uint64_t kSmallBytes = std::uint64_t{8} << 20;

std::vector<std::byte> copy_of(std::span<const std::byte> place) {
  const bool is_zero =
      place.front() == std::byte{} && std::memcmp(place.data(), place.data() + 1, place.size() - 1) == 0;
  return is_zero ? std::vector<std::byte>() : std::vector(place.begin(), place.end());
}

}  // namespace

std::span<std::byte> UndoJournal::chunk_at(const Region& region, const std::byte* place) {
  // Chunks are aligned in device addresses, so that no sector lies in two.
  const std::uint64_t start = (region.base + (place - region.data)) / kChunkBytes * kChunkBytes;
  return {region.at(std::max(start, region.base)),
          region.at(std::min(start + kChunkBytes, region.base + region.bytes))};
}

const UndoJournal::Chunk* UndoJournal::find(const std::byte* start) const {
  const auto found = chunks_.find(start);
  return found == chunks_.end() ? nullptr : &found->second;
}

bool UndoJournal::touches(const Region& region) const {
  return chunks_.lower_bound(region.data) != chunks_.lower_bound(region.data + region.bytes);
}

ByteRanges UndoJournal::written_in(const Region& region) const {
  ByteRanges ranges;
  const auto end = chunks_.lower_bound(region.data + region.bytes);
  for (auto entry = chunks_.lower_bound(region.data); entry != end && ranges.is_whole; ++entry) {
    std::uint64_t sector = region.base + (entry->first - region.data) - offset_in_sector(entry->first);
    for (const std::uint32_t bits : entry->second.written) {
      ranges.add_bits(sector, bits);
      sector += kSectorBytes;
    }
  }
  return ranges;
}

void UndoJournal::save(const Region& region, const std::byte* place) {
  const std::span<std::byte> part = chunk_at(region, place);
  const auto [entry, is_new] = chunks_.try_emplace(part.data());
  latest_ = &entry->second;
  if (!is_new) return;
  *latest_ = {part, copy_of(part)};
  latest_->written.resize(latest_->sector_of(&part.back()) + 1);
  regions_.insert(region.base);
  held_bytes_ += latest_->bytes.size();
  if (held_bytes_ > kSmallBytes && std::exchange(asks_host_, false))
    limit_bytes_ = std::min(limit_bytes_, host_bytes_for_copies());
  if (held_bytes_ > limit_bytes_) return forget("overwrote too much memory to keep a copy of");
  if (region.kind >= MemoryKind::Managed && std::exchange(minds_threads_, false) && has_other_host_threads())
    forget("writes to memory that another host thread may be using");
}

void UndoJournal::forget(std::string_view reason) {
  is_whole_ = false;
  reason_ = reason;
  latest_ = nullptr;
  chunks_.clear();
  regions_.clear();
}

void UndoJournal::exchange() {
  std::vector<std::byte> spare;
  for (auto& [start, chunk] : chunks_) {
    if (chunk.bytes.empty()) {
      chunk.bytes = copy_of(chunk.place);
      if (!chunk.bytes.empty()) std::ranges::fill(chunk.place, std::byte{});
    } else {
      // Each chunk takes over the storage of the one before: new pages would cost more than the copies do.
      spare.assign(chunk.place.begin(), chunk.place.end());
      std::ranges::copy(chunk.bytes, chunk.place.begin());
      chunk.bytes.swap(spare);
    }
  }
}

}  // namespace wg::engine::cpu
