// Alignment.
#pragma once

#include <cstdint>

namespace wg::engine::cpu {

[[nodiscard]] constexpr std::uint64_t rounded_up(std::uint64_t value, std::uint64_t step) {
  return (value + step - 1) / step * step;
}

}  // namespace wg::engine::cpu
