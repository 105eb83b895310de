// How a tile is spread over the registers of a warp.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "core/analysis/matrix/element_type.h"
#include "core/trace/values.h"

namespace wg {

struct TileCell {
  std::uint32_t row = 0;
  std::uint32_t column = 0;

  bool operator==(const TileCell&) const = default;
};

/// Where an element is kept. Part 0 is the lowest bits of its register.
struct Holder {
  std::uint32_t lane = 0;
  std::uint32_t reg = 0;
  std::uint32_t part = 0;

  bool operator==(const Holder&) const = default;
};

/// The registers of one operand, in its order. Each is 32 values, lane 0 first: of 64 bits for f64, and else of 32.
using RegistersIn = std::span<const std::byte* const>;
using RegistersOut = std::span<std::byte* const>;

struct Fragment {
  ElementType type = ElementType::F16;
  std::uint32_t rows = 0;
  std::uint32_t columns = 0;
  /// Of each lane. wmma has some tiles twice or more over, and its products use only the first registers.
  std::uint32_t registers = 0;
  /// An element's cell is the sum of those of the bits that are set in its lane's number, and in its slot's. A lane's
  /// slots count the parts of its first register, then those of the next.
  std::array<TileCell, 5> lane_bits{};
  std::array<TileCell, 7> slot_bits{};

  bool operator==(const Fragment&) const = default;

  [[nodiscard]] std::uint32_t register_bytes() const { return type == ElementType::F64 ? 8 : 4; }
  /// Elements in each register.
  [[nodiscard]] std::uint32_t parts() const { return 8 * register_bytes() / bits_of(type); }
  /// Leaves out those that only repeat others.
  [[nodiscard]] std::uint32_t distinct_registers() const { return rows * columns / kWarpSize / parts(); }

  [[nodiscard]] TileCell cell_of(Holder holder) const;
  /// The first, where there are several.
  [[nodiscard]] Holder holder_of(TileCell cell) const;
};

}  // namespace wg
