// Division that rounds down, for indices that may be negative.
#pragma once

#include <cstdint>

namespace wg {

/// Rounds towards minus infinity. `divisor` is positive.
[[nodiscard]] constexpr std::int64_t floor_divide(std::int64_t number, std::int64_t divisor) {
  return number / divisor - (number % divisor < 0 ? 1 : 0);
}

}  // namespace wg
