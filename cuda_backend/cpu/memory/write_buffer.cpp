#include "cuda_backend/cpu/memory/write_buffer.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace wg::engine::cpu {
namespace {

/// The commonest sizes are copied in line.
void copy(std::byte* to, const std::byte* from, std::size_t bytes) {
  if (bytes == kSectorBytes) {
    std::memcpy(to, from, kSectorBytes);
  } else if (bytes == 4) {
    std::memcpy(to, from, 4);
  } else {
    std::memcpy(to, from, bytes);
  }
}

}  // namespace

std::uint32_t WriteBuffer::slot_of(const std::byte* place) const {
  constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
  const auto mask = static_cast<std::uint32_t>(slots_.size() - 1);
  auto slot = static_cast<std::uint32_t>(reinterpret_cast<std::uintptr_t>(place) / kSectorBytes * kGoldenRatio >>
                                         std::countl_zero(std::uint64_t{mask}));
  while (slots_[slot] != 0 && sectors_[slots_[slot] - 1].place != place) slot = (slot + 1) & mask;
  return slot;
}

WriteBuffer::Sector& WriteBuffer::sector_at(const Region& region, std::byte* place) {
  if (!sectors_.empty() && sectors_.back().place == place) return sectors_.back();
  if (sectors_.size() * 4 >= slots_.size()) {
    slots_.assign(slots_.size() * 2, 0);
    for (std::uint32_t i = 0; i < sectors_.size(); ++i) slots_[sectors_[i].slot = slot_of(sectors_[i].place)] = i + 1;
  }
  const std::uint32_t slot = slot_of(place);
  if (slots_[slot] == 0) {
    sectors_.push_back({.place = place, .region = &region, .slot = slot});
    slots_[slot] = static_cast<std::uint32_t>(sectors_.size());
  }
  return sectors_[slots_[slot] - 1];
}

void WriteBuffer::write(const Region& region, std::byte* place, std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const std::size_t offset = offset_in_sector(place);
    const std::size_t count = std::min(bytes.size(), kSectorBytes - offset);
    Sector& sector = sector_at(region, place - offset);
    copy(sector.bytes.data() + offset, bytes.data(), count);
    sector.written |= UINT32_MAX >> (kSectorBytes - count) << offset;
    // Two ranges of host memory that were registered separately can share a sector.
    if (sector.region != &region) strays_.emplace_back(&region, place);
    place += count;
    bytes = bytes.subspan(count);
  }
}

void WriteBuffer::overlay(const std::byte* place, std::span<std::byte> bytes) const {
  const std::size_t offset = offset_in_sector(place);
  const std::uint32_t index = slots_[slot_of(place - offset)];
  if (index == 0) return;
  const Sector& sector = sectors_[index - 1];
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    if ((sector.written >> (offset + i) & 1) != 0) bytes[i] = sector.bytes[offset + i];
  }
}

bool WriteBuffer::holds_any(const std::byte* place, std::uint32_t bytes) const {
  const std::size_t offset = offset_in_sector(place);
  const std::uint32_t index = slots_[slot_of(place - offset)];
  return index != 0 && (sectors_[index - 1].written >> offset & UINT32_MAX >> (kSectorBytes - bytes)) != 0;
}

void WriteBuffer::commit(UndoJournal& journal) {
  for (const auto& [region, place] : strays_)
    journal.note(*region, place, sectors_[slots_[slot_of(place - offset_in_sector(place))] - 1].written);
  for (const Sector& sector : sectors_) {
    journal.note(*sector.region, std::max(sector.place, sector.region->data), sector.written);
    for (std::uint64_t rest = sector.written; rest != 0;) {
      const int start = std::countr_zero(rest);
      const int end = start + std::countr_one(rest >> start);
      copy(sector.place + start, sector.bytes.data() + start, end - start);
      rest = rest >> end << end;
    }
    slots_[sector.slot] = 0;
  }
  sectors_.clear();
  strays_.clear();
}

}  // namespace wg::engine::cpu
