#include "cuda_backend/engine/host/order/pending_uses.h"

#include <ranges>

namespace wg::engine {

std::optional<Conflict> PendingUses::conflict_with(const PendingUse& use) const {
  for (const PendingUse& other : std::views::reverse(uses_)) {
    const bool go_together = use.kind == other.kind && (use.kind == UseKind::Reads || use.kind == UseKind::Updates);
    if (other.base != use.base || go_together || other.work->order.is_ordered_with(use.work->order)) continue;
    const std::vector<ByteRange> common = common_bytes(use.ranges, other.ranges);
    if (!common.empty()) return Conflict{other, common.front().begin};
  }
  return std::nullopt;
}

std::optional<Conflict> PendingUses::conflict_with(ByteRange bytes, bool writes) const {
  for (const PendingUse& other : std::views::reverse(uses_)) {
    if (other.guarded.bytes() == 0 || (!writes && other.kind == UseKind::Reads)) continue;
    const std::vector<ByteRange> common = common_bytes({&bytes, 1}, other.ranges);
    if (!common.empty()) return Conflict{other, common.front().begin};
  }
  return std::nullopt;
}

void PendingUses::add(PendingUse use) {
  // Whatever is ordered with the later of two such uses is ordered with both.
  std::erase_if(uses_, [&](const PendingUse& other) {
    return other.base == use.base && other.kind == use.kind && use.work->order.clock.covers(other.work->order.id) &&
           other.ranges == use.ranges;
  });
  if (uses_.size() == kMost) uses_.pop_front();
  uses_.push_back(std::move(use));
}

void PendingUses::forget_finished(const StreamOrder& order) {
  std::erase_if(uses_, [&](const PendingUse& use) { return order.is_over(use.work->order.id); });
}

void PendingUses::forget_before(const OrderedWork& work) {
  std::erase_if(uses_, [&](const PendingUse& use) { return work.clock.covers(use.work->order.id); });
}

void PendingUses::forget_allocation(std::uint64_t base) {
  std::erase_if(uses_, [&](const PendingUse& use) { return use.base == base; });
}

}  // namespace wg::engine
