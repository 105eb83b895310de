#include "cuda_backend/cpu/memory/device_heap.h"

#include <algorithm>

namespace wg::engine::cpu {

std::uint64_t DeviceHeap::allocate(std::uint64_t bytes) {
  constexpr std::uint64_t kAlignment = 16;
  const std::uint64_t units = bytes == 0 ? 1 : (bytes - 1) / kAlignment + 1;
  const auto gap = std::ranges::find_if(free_, [&](const auto& entry) { return entry.second / kAlignment >= units; });
  if (gap == free_.end()) return 0;
  const auto [address, size] = *gap;
  const std::uint64_t taken = used_[address] = units * kAlignment;
  free_.erase(gap);
  if (taken < size) free_[address + taken] = size - taken;
  return address;
}

bool DeviceHeap::release(std::uint64_t address) {
  const auto used = used_.find(address);
  if (used == used_.end()) return address == 0;
  const auto gap = free_.insert(used_.extract(used)).position;
  const auto join_next = [this](auto first) {
    const auto second = std::next(first);
    if (second == free_.end() || first->first + first->second != second->first) return;
    first->second += second->second;
    free_.erase(second);
  };
  join_next(gap);
  if (gap != free_.begin()) join_next(std::prev(gap));
  return true;
}

}  // namespace wg::engine::cpu
