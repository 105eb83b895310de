// Where the marked stretches of an array begin and end. The host and the device both compile this file.
#pragma once

#include "cuda_backend/probes/differences.h"

namespace wg::probes {

inline constexpr const char* kEdgesSymbol = "warpglass_edges";

/// The argument of that kernel. It lists, in any order, each byte whose mark differs from that of the byte before.
struct EdgeSearch {
  const unsigned char* marks = nullptr;
  /// Of the marks to look at. Bytes outside them count as unmarked.
  std::uint64_t first = 0;
  std::uint64_t end = 0;
  /// How many there are, and then as many of them as there is room for, as offsets from the first mark's word.
  std::uint64_t* edges = nullptr;
  std::uint64_t room = 0;

  /// One bit for each byte of a word, from `first` through `end`.
  [[nodiscard]] WG_BOTH_SIDES std::uint32_t edges_in(std::uint64_t word) const {
    const std::uint32_t mark = word < end ? marks[word] & kWholeMark : 0;
    const std::uint32_t before = word > first ? (marks[word - 1] & kWholeMark) >> (kBytesPerMark - 1) : 0;
    return (mark ^ (mark << 1 | before)) & kWholeMark;
  }
};

}  // namespace wg::probes
