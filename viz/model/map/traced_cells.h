// What a launch's traces tell of an array, where the recording does not hold it whole.
#pragma once

#include <cstdint>
#include <vector>

#include "core/analysis/arrays/geometry.h"
#include "core/trace/recording.h"

namespace wg::viz {

/// Bits beside those of cell_state, which only such cells have.
inline constexpr std::uint8_t kUnknownBefore = 64;
inline constexpr std::uint8_t kUnknownAfter = 128;

[[nodiscard]] constexpr bool is_untraced(std::uint8_t state) {
  return (state & kUnknownBefore) != 0 && (state & kUnknownAfter) != 0;
}

/// One window for a small array, and else one around the cells of each traced block.
[[nodiscard]] std::vector<KeptCells> traced_cells(const Kernel& kernel, const Launch& launch, std::uint32_t array,
                                                  const Geometry& geometry);

}  // namespace wg::viz
