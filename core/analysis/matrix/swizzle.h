// XOR swizzles of shared memory: one that would remove a bank conflict, and the one that a kernel already has. Both are
// found by trying each on the traced addresses.
#pragma once

#include <cstdint>
#include <optional>

#include "core/analysis/costs/padding.h"

namespace wg {

/// In the nth line of an array, piece p trades places with piece p ^ (n % pieces).
struct Swizzle {
  std::uint32_t piece_bytes = 0;
  std::uint32_t pieces = 0;
  /// A multiple of span_bytes().
  std::uint64_t line_bytes = 0;

  bool operator==(const Swizzle&) const = default;

  /// No byte leaves its stretch of so many.
  [[nodiscard]] std::uint32_t span_bytes() const { return piece_bytes * pieces; }
  /// Counted from the array's start. Doing it twice undoes it.
  [[nodiscard]] std::uint64_t moved(std::uint64_t offset) const {
    return offset ^ (offset / line_bytes % pieces * piece_bytes);
  }
  [[nodiscard]] Request moved(const Request& request, const Array& array) const;
};

/// That of a tensor map or of a warpgroup's descriptor, which has 32, 64 or 128 bytes.
[[nodiscard]] Swizzle machine_swizzle(std::uint32_t bytes);

struct SwizzleAdvice {
  Swizzle swizzle;
  std::uint64_t wavefronts = 0;   ///< What the request would then cost.
  bool conflicts_remain = false;  ///< In any of the requests.
};

/// The one that makes `request` cheaper, and all requests together cheapest. None for an array that wmma uses, which
/// takes only rows with a stride.
[[nodiscard]] std::optional<SwizzleAdvice> find_swizzle(const ArrayRequests& all, const Request& request);

/// The one without which most neighbouring lanes would be evenly spaced, if they are not as it is.
[[nodiscard]] std::optional<Swizzle> swizzle_in(const ArrayRequests& all);

}  // namespace wg
