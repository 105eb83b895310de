#include "core/analysis/races/loose_ends.h"

#include <algorithm>
#include <span>

namespace wg {

void LooseEnds::enter(const WarpAccess& access, const SyncRule& rule, std::uint32_t warp) {
  if (++requests_ > kMostRequests) return;
  for (LaneMask rest = access.lanes; rest != 0; rest &= rest - 1) {
    const std::uint32_t lane = std::countr_zero(rest);
    const std::uint32_t thread = warp * kWarpSize + lane;
    const std::uint64_t address = access.address_of(lane);
    for (auto value = writers_.lower_bound(address); value != writers_.end() && value->first < address + rule.bytes;)
      value = rule.kind != SiteKind::Load || value->second != thread ? writers_.erase(value) : std::next(value);
    if (rule.kind != SiteKind::Store || access.values == nullptr) continue;
    // Zeros are padding.
    const std::span stored(access.values + lane * access.value_stride, rule.bytes);
    if (std::ranges::any_of(stored, [](std::byte each) { return each != std::byte{}; })) writers_[address] = thread;
  }
}

}  // namespace wg
