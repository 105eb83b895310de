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

/// Calls `visit` with each word of bits that has some of these bytes, and those bits, until it returns false.
bool all_words(std::span<std::uint64_t> bits, ByteRange offsets, const auto& visit) {
  for (std::uint64_t at = offsets.begin; at < offsets.end; at = (at / kWordBits + 1) * kWordBits) {
    const std::uint64_t count = std::min(kWordBits - at % kWordBits, offsets.end - at);
    if (!visit(bits[at / kWordBits], UINT64_MAX >> (kWordBits - count) << at % kWordBits)) return false;
  }
  return true;
}

void mark_all(std::span<std::uint64_t> bits, ByteRange offsets) {
  all_words(bits, offsets, [](std::uint64_t& word, std::uint64_t some) { return add_bits(word, some), true; });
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
    const Bits bits = bits_of(access.use());
    const std::uint32_t bytes = used_bytes_of(site);
    const ByteRange hull{access.hull().begin - region.base, std::min(access.hull().end - region.base, region.bytes)};
    if (site.unused_bytes == 0 && access.lanes().lanes == kAllLanes && access.pattern().has_stride(site.bytes)) {
      return mark_all(bits, hull);
    }
    const auto are_marked = [](std::uint64_t& word, std::uint64_t some) {
      return (some & ~std::atomic_ref(word).load(std::memory_order_relaxed)) == 0;
    };
    if (hull.bytes() <= kWarpSize * kWordBits / 4 && all_words(bits, hull, are_marked)) return;
    for_each_lane(access.lanes().lanes,
                  [&](U32 lane) { mark_bytes(bits, access.lanes().address_of(lane) - region.base, bytes); });
  }

  void copy(const CopiedBytes& row) override {
    const std::uint64_t offset = row.address - row.use.region().base;
    if (row.kind == AccessKind::Load) mark_all(bits_of(row.use), {offset, offset + row.bytes});
  }

 private:
  Bits bits_of(const RegionUse& use) {
    if (use.index() >= known_.size()) known_.resize(use.index() + 1);
    auto& [region, bits] = known_[use.index()];
    if (std::exchange(region, &use.region()) != &use.region()) bits = marks_.bits_of(use.region());
    return bits;
  }

  ReadMarks& marks_;
  /// By RegionUse::index().
  std::vector<std::pair<const Region*, Bits>> known_;
};

std::unique_ptr<BlockObserver> ReadMarks::for_block(BlockState& /*block*/) { return std::make_unique<OfBlock>(*this); }

ReadMarks::Bits ReadMarks::bits_of(const Region& region) {
  const std::scoped_lock lock(mutex_);
  return by_base_.try_emplace(region.base, region.bytes / kWordBits + 2).first->second;
}

std::map<std::uint64_t, ByteRanges> ReadMarks::ranges() const {
  std::map<std::uint64_t, ByteRanges> all;
  for (const auto& [base, bits] : by_base_) {
    ByteRanges& ranges = all[base];
    for (std::size_t word = 0; word < bits.size() && ranges.is_whole; ++word) {
      if (bits[word] != 0) ranges.add_bits(base + word * kWordBits, bits[word]);
    }
  }
  return all;
}

std::uint32_t ReadMarks::read_at(std::uint64_t base, std::uint64_t offset, std::uint32_t count) const {
  const auto found = by_base_.find(base);
  return found == by_base_.end() ? 0 : found->second[offset / kWordBits] >> offset % kWordBits & ((1U << count) - 1);
}

}  // namespace wg::engine::cpu
