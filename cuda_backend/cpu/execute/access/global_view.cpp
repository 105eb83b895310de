#include "cuda_backend/cpu/execute/access/global_view.h"

#include <algorithm>

namespace wg::engine::cpu {
namespace {

/// A block that reaches more regions, as along a linked list, uses the last entry for one after another.
constexpr std::size_t kMaxUses = 256;

}  // namespace

RegionUse::RegionUse(const Region& region, std::uint32_t index)
    : region_(&region),
      index_(index),
      part_bytes_(footprint_part_bytes(region.bytes)),
      parts_per_byte_(1.0 / static_cast<double>(part_bytes_)) {}

RegionUse* GlobalView::search(std::uint64_t address, std::uint64_t bytes, std::uint32_t& hint) {
  const Region* region = memory_->find(address);
  if (region == nullptr || !region->holds(address, bytes)) return nullptr;
  hint = static_cast<std::uint32_t>(
      std::ranges::find(uses_, region, [](const RegionUse& use) { return &use.region(); }) - uses_.begin());
  if (hint == kMaxUses) {
    --hint;
    uses_[hint] = RegionUse(*region, hint);
    uses_[hint].note_pending(0, UINT64_MAX);
  } else if (hint == uses_.size()) {
    uses_.emplace_back(*region, hint);
  }
  return &uses_[hint];
}

void GlobalView::commit(UndoJournal& journal) {
  if (pending_.is_empty()) return;
  pending_.commit(journal);
  for (RegionUse& use : uses_) use.forget_pending();
}

}  // namespace wg::engine::cpu
