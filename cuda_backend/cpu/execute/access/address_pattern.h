// How the lanes' addresses at one access lie relative to each other. That seldom changes from one execution to the
// next, so what follows from it, such as the cost, is worked out once.
#pragma once

#include <array>
#include <cstdint>

#include "core/analysis/costs/request_cost.h"
#include "cuda_backend/cpu/arithmetic/operation.h"

namespace wg::engine::cpu {

/// For each lane, bytes from some origin.
using LaneOffsets = std::array<std::int64_t, kWarpSize>;

inline constexpr std::uint32_t kHalfWarp = kWarpSize / 2;

class AddressPattern {
 public:
  /// Takes on the pattern of `lanes` in a register, and returns the first lane's value.
  std::uint64_t follow(const std::byte* values, bool is_wide, LaneMask lanes);

  /// Changes whenever the pattern does.
  [[nodiscard]] std::uint64_t version() const { return version_; }
  [[nodiscard]] LaneMask lanes() const { return lanes_; }
  /// From the first lane. 0 for lanes that take no part.
  [[nodiscard]] const LaneOffsets& offsets() const { return offsets_; }
  [[nodiscard]] std::int64_t lowest() const { return lowest_; }
  /// From the lowest to the highest, but no more than 2^62.
  [[nodiscard]] std::uint64_t span() const { return span_; }
  /// Whether all 32 lanes take part, each that many bytes after the one before.
  [[nodiscard]] bool has_stride(std::int64_t bytes) const { return is_regular_ && offsets_[1] == bytes; }
  /// The same within each half of the warp, as in the rows of a block that is 16 threads wide.
  [[nodiscard]] bool halves_have_stride(std::int64_t bytes) const {
    return has_regular_halves_ && offsets_[1] == bytes;
  }
  [[nodiscard]] bool is_aligned(std::uint64_t first, std::uint32_t bytes) const {
    return ((first | any_bits_) & (bytes - 1)) == 0;
  }

  /// Of the site's request, when the first lane's address is `first`. No cost changes when all lanes move by a sector.
  [[nodiscard]] Tally cost(const Site& site, Space space, std::uint64_t first) {
    Cost& known = costs_[first % kSectorBytes];
    if (known.space != space) known = work_out(site, space, first);
    return {known.lanes != 0 ? 1U : 0U, known.lanes, known.cost, known.ideal};
  }

 private:
  struct Cost {
    Space space = Space::None;
    std::uint8_t lanes = 0;
    std::uint8_t cost = 0;
    std::uint8_t ideal = 0;
  };

  void learn(const std::byte* values, bool is_wide, LaneMask lanes, std::uint64_t first);
  [[nodiscard]] Cost work_out(const Site& site, Space space, std::uint64_t first) const;

  alignas(kRegisterAlignment) LaneOffsets offsets_{};
  std::array<std::uint32_t, kWarpSize> narrow_offsets_{};
  std::array<Cost, kSectorBytes> costs_{};
  std::int64_t lowest_ = 0;
  std::uint64_t span_ = 0;
  std::uint64_t any_bits_ = 0;
  std::uint64_t version_ = 0;
  LaneMask lanes_ = 0;
  bool is_regular_ = false;
  bool has_regular_halves_ = false;
};

}  // namespace wg::engine::cpu
