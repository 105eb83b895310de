// What an executor or a trace tells the checks of one instruction of one warp.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "core/trace/lanes.h"

namespace wg {

/// Some lanes of a warp at a site.
struct LanesAt {
  std::uint32_t site = 0;
  std::uint32_t warp = 0;
  LaneMask lanes = 0;
};

/// One execution of a load, store or atomic. Each lane is aligned to its size.
struct WarpAccess {
  LaneMask lanes = 0;
  /// A lane's address is `origin` plus its offset.
  std::uint64_t origin = 0;
  const std::int64_t* offsets = nullptr;
  /// What each lane has stored or loaded, `value_stride` bytes apart. Not needed for atomics, nor for shared loads.
  const std::byte* values = nullptr;
  std::uint32_t value_stride = 0;

  [[nodiscard]] std::uint64_t address_of(std::uint32_t lane) const { return origin + offsets[lane]; }
};

/// One execution of a site that core/trace/operands.h describes.
struct WarpOperands {
  LanesAt at;
  const LaneAddresses& addresses;
  /// Each of the 32 lanes has an equal share.
  std::span<const std::uint32_t> words;

  [[nodiscard]] std::span<const std::uint32_t> words_of(std::uint32_t lane) const {
    return words.subspan(lane * (words.size() / kWarpSize), words.size() / kWarpSize);
  }
  [[nodiscard]] std::uint32_t word_of(std::uint32_t lane) const { return words.empty() ? 0 : words_of(lane).front(); }
};

/// Some bytes and all between them.
struct Hull {
  std::uint64_t begin = UINT64_MAX;
  std::uint64_t end = 0;

  [[nodiscard]] bool overlaps(const Hull& other) const { return begin < other.end && other.begin < end; }
  void add(const Hull& other) { *this = {std::min(begin, other.begin), std::max(end, other.end)}; }
};

}  // namespace wg
