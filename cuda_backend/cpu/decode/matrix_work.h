// What the ops of a matrix instruction need besides their operands.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "core/analysis/matrix/multiplier.h"
#include "core/analysis/matrix/tile_mover.h"

namespace wg::engine::cpu {

struct MatrixWork {
  /// For a load, a store or a transposition. Each of `requests` moves `lane_bytes` for each of the first `lanes`.
  std::optional<TileMover> mover;
  std::uint32_t requests = 1;
  std::uint32_t lanes = kWarpSize;
  std::uint32_t lane_bytes = 0;

  std::optional<Multiplier> multiplier;
  /// The rest are for a warpgroup's product.
  bool a_is_shared = false;
  bool negates_a = false;
  bool negates_b = false;
  bool transposes_a = false;
  bool transposes_b = false;

  [[nodiscard]] std::uint32_t part_bytes() const { return std::min(lane_bytes, 4U); }
  [[nodiscard]] std::uint32_t parts_of_a_request() const { return lane_bytes / part_bytes(); }
};

}  // namespace wg::engine::cpu
