// Makes up kernels that are free of races and undefined behaviour, so that every engine must give the same results.
#pragma once

#include <cstdint>
#include <string>

namespace wg::test {

/// A whole program. It launches the kernel of each seed once, and prints a hash of what that wrote.
[[nodiscard]] std::string random_program(std::uint32_t first_seed, std::uint32_t count);

/// Whether it is certain which lanes of the kernel run together. On a GPU it is not with break, continue, early
/// returns, && and || or cases that fall through, nor in recursion or after a loop with an atomic.
[[nodiscard]] constexpr bool is_structured(std::uint32_t seed) { return seed % 3 != 2; }

}  // namespace wg::test
