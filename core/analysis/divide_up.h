// Division that rounds up.
#pragma once

namespace wg {

/// How many parts of a size cover a whole, which is not negative.
template <typename Whole, typename Size>
[[nodiscard]] constexpr auto divide_up(Whole whole, Size size) {
  return whole / size + (whole % size != 0 ? 1 : 0);
}

}  // namespace wg
