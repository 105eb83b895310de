// What a trace has of the sites that are no access, branch or shuffle. Both engines write these, word for word.
//
// Arrive, Wait and Upkeep: each lane's address is the ClusterAddress of a barrier in memory, or else 0. Its one word is
//   - for an arrival, how many it stands for, or the bytes that it expects or brings;
//   - for a wait, the parity that it names, or how many groups may stay unfinished, or else 0;
//   - for upkeep, the count or the bytes, or else 0.
// A wait that only tries has an event, and a request, only for the lanes that it lets through.
//
// BulkCopy: each lane's address is the ClusterAddress of the destination, or of the source if the copy leaves for
// global memory. Its words are a TracedCopy. The event's detail is the lanes whose bad copy was left out.
//
// Matrix: a warpgroup's product has a TracedProduct. Any other has the registers of its operands in their order, but
// with the result last; or nothing, if those are more than kMaxOperandWords.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>

#include "core/trace/events.h"
#include "core/trace/traced_copy.h"

namespace wg {

inline constexpr std::uint32_t kMaxOperandWords = 32;

struct TracedProduct {
  /// The descriptors of tiles in shared memory. `a` is 0 where the registers hold that tile.
  std::uint64_t a = 0;
  std::uint64_t b = 0;
  /// Each is 0 or 1.
  std::uint32_t a_is_shared = 0;
  std::uint32_t accumulates = 0;
  std::uint32_t transposes_a = 0;
  std::uint32_t transposes_b = 0;
};

template <class Operands>
inline constexpr std::uint8_t kWordsOf = sizeof(Operands) / sizeof(std::uint32_t);

/// Site::operand_words, where the kind alone decides it.
[[nodiscard]] constexpr std::optional<std::uint8_t> traced_words(SiteKind kind) {
  if (kind == SiteKind::Matrix) return std::nullopt;
  if (kind == SiteKind::BulkCopy) return kWordsOf<TracedCopy>;
  return kind == SiteKind::Arrive || kind == SiteKind::Wait || kind == SiteKind::Upkeep ? 1 : 0;
}

/// From a lane's words. All zero if they are too few.
template <class Operands>
[[nodiscard]] Operands operands_in(std::span<const std::uint32_t> words) {
  Operands operands;
  if (words.size() >= kWordsOf<Operands>) std::memcpy(static_cast<void*>(&operands), words.data(), sizeof operands);
  return operands;
}

}  // namespace wg
