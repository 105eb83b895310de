#include "cuda_backend/engine/memory/unwritten_memory.h"

#include <algorithm>

namespace wg::engine {

void UnwrittenMemory::note_allocated(std::uint64_t base, std::uint64_t bytes) {
  note_written(base, bytes);
  if (bytes > 0) ends_by_begin_[base] = base + bytes;
}

void UnwrittenMemory::note_written(std::uint64_t address, std::uint64_t bytes) {
  for (const ByteRange& part : within(address, bytes)) {
    const auto whole = std::prev(ends_by_begin_.upper_bound(part.begin));
    if (part.end < whole->second) ends_by_begin_[part.end] = whole->second;
    whole->second = part.begin;
    if (whole->first == whole->second) ends_by_begin_.erase(whole);
  }
}

void UnwrittenMemory::note_launch(const KernelPlan& plan, std::span<const Allocation> written, StoreEnds ends,
                                  const Touches& touches) {
  if (plan.hidden_writes) return note_unknown_work();
  for (const Allocation& allocation : written) {
    if (const auto exact = touches.writes.find(allocation.base);
        exact != touches.writes.end() && exact->second.is_whole) {
      for (const ByteRange range : exact->second.list) note_written(range.begin, range.bytes());
      continue;
    }
    const std::optional<std::uint32_t> site = highest_store(plan, allocation, ends);
    note_written(allocation.base, site ? ends[*site] - allocation.base : allocation.bytes);
  }
}

std::vector<ByteRange> UnwrittenMemory::within(std::uint64_t address, std::uint64_t bytes) const {
  std::vector<ByteRange> parts;
  auto range = ends_by_begin_.upper_bound(address);
  if (range != ends_by_begin_.begin()) --range;
  for (; range != ends_by_begin_.end() && range->first < address + bytes; ++range) {
    const ByteRange part{std::max(range->first, address), std::min(range->second, address + bytes)};
    if (part.begin < part.end) parts.push_back(part);
  }
  return parts;
}

ByteRange UnwrittenMemory::hull_within(std::uint64_t address, std::uint64_t bytes) const {
  const auto end = ends_by_begin_.lower_bound(address + bytes);
  if (end == ends_by_begin_.begin() || std::prev(end)->second <= address) return {};
  auto first = ends_by_begin_.upper_bound(address);
  if (first != ends_by_begin_.begin() && std::prev(first)->second > address) --first;
  return {std::max(first->first, address), std::min(std::prev(end)->second, address + bytes)};
}

std::optional<std::uint32_t> highest_store(const KernelPlan& plan, const Allocation& allocation, StoreEnds ends) {
  std::optional<std::uint32_t> highest;
  for (std::uint32_t site = 0; site < ends.size(); ++site) {
    if (ends[site] <= allocation.base) continue;
    if (ends[site] <= allocation.base + allocation.bytes) {
      if (!highest || ends[site] > ends[*highest]) highest = site;
    } else if (plan.origins[site].space == Space::None) {
      return std::nullopt;
    }
  }
  return highest;
}

}  // namespace wg::engine
