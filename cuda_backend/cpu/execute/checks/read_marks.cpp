#include "cuda_backend/cpu/execute/checks/read_marks.h"

#include <atomic>

#include "cuda_backend/cpu/execute/access/observed_access.h"

namespace wg::engine::cpu {
namespace {

constexpr std::uint64_t kWordBits = 64;

void add_bits(std::uint64_t& word, std::uint64_t bits) {
  const std::atomic_ref shared(word);
  if ((bits & ~shared.load(std::memory_order_relaxed)) != 0) shared.fetch_or(bits, std::memory_order_relaxed);
}

/// `bytes` has a bit for each byte from `offset` on.
void mark_bytes(std::span<std::uint64_t> bits, std::uint64_t offset, std::uint32_t bytes) {
  const __uint128_t shifted = __uint128_t{bytes} << offset % kWordBits;
  add_bits(bits[offset / kWordBits], static_cast<std::uint64_t>(shifted));
  add_bits(bits[offset / kWordBits + 1], static_cast<std::uint64_t>(shifted >> kWordBits));
}

}  // namespace

class ReadMarks::OfBlock final : public BlockObserver {
 public:
  explicit OfBlock(ReadMarks& marks) : marks_(marks) {}

  bool subscribes(const RegionUse& use, AccessKind kind) override {
    return kind != AccessKind::Store && use.region().kind != MemoryKind::Heap;
  }

  void access(const ObservedAccess& access) override {
    const Site& site = marks_.sites_[access.at().site];
    if (site.kind != SiteKind::Load) return;
    const Region& region = access.use().region();
    if (access.use().index() >= known_.size()) known_.resize(access.use().index() + 1);
    auto& [known_region, bits] = known_[access.use().index()];
    if (std::exchange(known_region, &region) != &region) bits = marks_.bits_of(region);
    const std::uint32_t bytes = used_bytes_of(site);
    for_each_lane(access.lanes().lanes,
                  [&](U32 lane) { mark_bytes(bits, access.lanes().address_of(lane) - region.base, bytes); });
  }

 private:
  ReadMarks& marks_;
  /// By RegionUse::index().
  std::vector<std::pair<const Region*, Bits>> known_;
};

std::unique_ptr<BlockObserver> ReadMarks::for_block(BlockState& /*block*/) { return std::make_unique<OfBlock>(*this); }

ReadMarks::Bits ReadMarks::bits_of(const Region& region) {
  const std::scoped_lock lock(mutex_);
  return by_base_.try_emplace(region.base, region.bytes / kWordBits + 2).first->second;
}

std::uint32_t ReadMarks::read_at(std::uint64_t base, std::uint64_t offset, std::uint32_t count) const {
  const auto found = by_base_.find(base);
  return found == by_base_.end() ? 0 : found->second[offset / kWordBits] >> offset % kWordBits & ((1U << count) - 1);
}

}  // namespace wg::engine::cpu
