#include "cuda_backend/cpu/execute/access/read_marks.h"

#include <atomic>

namespace wg::engine::cpu {
namespace {

constexpr std::uint64_t kWordBits = 64;

void add_bits(std::uint64_t& word, std::uint64_t bits) {
  const std::atomic_ref shared(word);
  if ((bits & ~shared.load(std::memory_order_relaxed)) != 0) shared.fetch_or(bits, std::memory_order_relaxed);
}

}  // namespace

ReadMarks::Bits ReadMarks::bits_of(const Region& region) {
  const std::scoped_lock lock(mutex_);
  return by_base_.try_emplace(region.base, region.bytes / kWordBits + 2).first->second;
}

void ReadMarks::mark(Bits bits, std::uint64_t offset, std::uint32_t bytes) {
  const __uint128_t shifted = __uint128_t{bytes} << offset % kWordBits;
  add_bits(bits[offset / kWordBits], static_cast<std::uint64_t>(shifted));
  add_bits(bits[offset / kWordBits + 1], static_cast<std::uint64_t>(shifted >> kWordBits));
}

std::uint32_t ReadMarks::read_at(std::uint64_t base, std::uint64_t offset, std::uint32_t count) const {
  const auto found = by_base_.find(base);
  return found == by_base_.end() ? 0 : found->second[offset / kWordBits] >> offset % kWordBits & ((1U << count) - 1);
}

}  // namespace wg::engine::cpu
