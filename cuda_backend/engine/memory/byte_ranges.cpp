#include "cuda_backend/engine/memory/byte_ranges.h"

#include <algorithm>
#include <bit>

namespace wg::engine {

void ByteRanges::add(ByteRange range) {
  if (range.begin >= range.end) return;
  if (!list.empty() && range.begin <= list.back().end) {
    list.back().end = std::max(list.back().end, range.end);
  } else if (list.size() < kMost) {
    list.push_back(range);
  } else {
    is_whole = false;
  }
}

void ByteRanges::add_bits(std::uint64_t address, std::uint64_t bits) {
  while (bits != 0) {
    const int first = std::countr_zero(bits);
    const int end = first + std::countr_one(bits >> first);
    add({address + first, address + end});
    bits = end < 64 ? bits >> end << end : 0;
  }
}

std::vector<ByteRange> common_bytes(std::span<const ByteRange> one, std::span<const ByteRange> other) {
  std::vector<ByteRange> common;
  if (one.empty() || other.empty() || one.back().end <= other.front().begin || other.back().end <= one.front().begin)
    return common;
  for (auto a = one.begin(), b = other.begin(); a != one.end() && b != other.end(); a->end < b->end ? ++a : ++b) {
    const ByteRange both{std::max(a->begin, b->begin), std::min(a->end, b->end)};
    if (both.begin < both.end) common.push_back(both);
  }
  return common;
}

}  // namespace wg::engine
