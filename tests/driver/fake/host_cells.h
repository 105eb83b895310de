// What probes::note_access() needs in order to run in one thread of the host.
#pragma once

#include <algorithm>
#include <cstdint>

namespace wg::test::fake {

struct HostCells {
  static void add(std::uint64_t* place, std::uint64_t amount) { *place += amount; }
  static void raise(std::uint64_t* place, std::uint64_t value) { *place = std::max(*place, value); }
  static void set_bits(std::uint32_t* place, std::uint32_t bits) { *place |= bits; }
  static void store(std::uint64_t* place, std::uint64_t value) { *place = value; }
  static std::uint32_t load(const std::uint32_t* place) { return *place; }
};

}  // namespace wg::test::fake
