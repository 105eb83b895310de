// Sets of bytes, as the stretches that they lie in.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

namespace wg::engine {

struct ByteRange {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;

  [[nodiscard]] std::uint64_t bytes() const { return end - begin; }
  bool operator==(const ByteRange&) const = default;
};

/// Some or all of the bytes that something has touched.
struct ByteRanges {
  /// Scattered bytes would take more room than their values.
  static constexpr std::size_t kMost = 16384;

  /// In order, and apart.
  std::vector<ByteRange> list;
  /// If not, more were touched than these.
  bool is_whole = true;

  /// In order of their beginnings.
  void add(ByteRange range);
  /// The bytes from `address` on that have a bit.
  void add_bits(std::uint64_t address, std::uint64_t bits);
};

/// The bytes that two such lists have in common.
[[nodiscard]] std::vector<ByteRange> common_bytes(std::span<const ByteRange> one, std::span<const ByteRange> other);

/// What a launch has touched, by the bases of allocations. One that is missing has not been looked at.
struct Touches {
  std::map<std::uint64_t, ByteRanges> reads;
  /// Atomics too.
  std::map<std::uint64_t, ByteRanges> writes;
};

}  // namespace wg::engine
