#include "cuda_backend/engine/memory/memory_map.h"

#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <bit>

namespace wg::engine {

bool is_host_memory(std::uint64_t address) {
  std::uint8_t byte = 0;
  return read_host_memory(address, {&byte, 1});
}

bool read_host_memory(std::uint64_t address, std::span<std::uint8_t> into) {
  const iovec to{into.data(), into.size()};
  const iovec from{std::bit_cast<void*>(address), into.size()};
  return process_vm_readv(getpid(), &to, 1, &from, 1, 0) == std::ssize(into);
}

MemoryMap::MemoryMap(const MemoryMap& whole, int device) : whole_(&whole), device_(device) {
  for (const std::uint64_t base : whole.variables_) take(base);
}

void MemoryMap::remove(std::uint64_t base) {
  variables_.erase(base);
  by_base_.erase(base);
}

void MemoryMap::note_pitch(std::uint64_t base, Pitch pitch) {
  if (const auto found = by_base_.find(base); found != by_base_.end()) found->second.pitch = pitch;
}

void MemoryMap::note_freed(const Allocation& allocation) {
  constexpr std::size_t kRemembered = 4096;
  if (freed_.size() == kRemembered) freed_.pop_front();
  remove(freed_.emplace_back(allocation).base);
}

bool MemoryMap::was_freed(std::uint64_t address) const {
  return std::ranges::any_of(whole().freed_,
                             [&](const Allocation& freed) { return address - freed.base < freed.bytes; });
}

bool MemoryMap::take(std::uint64_t address) {
  const Allocation* allocation = find(address) == nullptr ? known(address) : nullptr;
  if (allocation != nullptr) add(*allocation);
  return allocation != nullptr;
}

bool MemoryMap::take_reached(std::uint64_t address) {
  constexpr std::uint32_t kMostOneByOne = 8;
  if (!take(address)) return false;
  if (++reached_ == kMostOneByOne) take_all();
  return true;
}

void MemoryMap::take_all() {
  for (const auto& [base, allocation] : whole().by_base_) take(base);
}

const Allocation* MemoryMap::known(std::uint64_t base, std::uint64_t bytes) const {
  if (const Allocation* own = overlapping(base, bytes)) return own;
  const Allocation* other = whole().overlapping(base, bytes);
  return other != nullptr && can_take(*other) ? other : nullptr;
}

void MemoryMap::add(const Allocation& allocation) {
  if (allocation.bytes == 0) return;
  while (const Allocation* stale = overlapping(allocation.base, allocation.bytes)) remove(stale->base);
  by_base_.emplace(allocation.base, allocation);
  if (allocation.variable != nullptr) variables_.insert(allocation.base);
}

const Allocation* MemoryMap::find(std::uint64_t address) const { return overlapping(address, 1); }

const Allocation* MemoryMap::overlapping(std::uint64_t base, std::uint64_t bytes) const {
  auto last = by_base_.upper_bound(base + (bytes - 1));
  if (last == by_base_.begin()) return nullptr;
  const Allocation& allocation = (--last)->second;
  return allocation.base + allocation.bytes > base ? &allocation : nullptr;
}

}  // namespace wg::engine
