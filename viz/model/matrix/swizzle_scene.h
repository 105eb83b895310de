// What the picture of a swizzle shows: one request to a tile, as the code indexes that and as it lies in the banks.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/analysis/matrix/swizzle.h"
#include "viz/model/block/traced_block.h"

namespace wg::viz {

struct SwizzleScene {
  enum class Kind {
    InUse,
    Offered,  ///< The kernel has none, and this one would help.
    Absent,
  };

  Kind kind = Kind::Absent;
  Headline headline;
  std::string remark;
  /// Moves nothing if it is absent.
  Swizzle swizzle;
  /// The address of row 0.
  std::uint64_t base = 0;
  std::uint64_t row_bytes = 0;
  std::uint64_t rows = 0;
  /// With the addresses that it would have without the swizzle.
  Request plain;
  /// A copy or a product has no lanes of its own. Its request stands for one column of eight rows.
  bool has_lanes = true;

  /// For an event that has some merit_as_swizzle().
  [[nodiscard]] static SwizzleScene of(const Kernel& kernel, const TracedBlock& block, EventId id);

  /// The lanes that the banks serve together with this one, or with the first if it takes no part.
  [[nodiscard]] LaneMask phase_of(std::uint32_t lane) const;
};

/// For a ChosenEventsAxis.
[[nodiscard]] int merit_as_swizzle(const TracedBlock& block, EventId id);

}  // namespace wg::viz
