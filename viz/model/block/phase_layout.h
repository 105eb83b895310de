// Where the rows of ldmatrix or stmatrix go in the picture of its phases: each eight lanes have the banks to
// themselves.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/analysis/matrix/matrix_forms.h"
#include "viz/model/block/traced_block.h"
#include "viz/model/response.h"

namespace wg::viz {

struct PhaseLayout {
  struct Phase {
    /// For their numbers. A cell stands for the four banks that one row takes.
    CellRow banks;
    /// A row for each wavefront that it could need.
    Rect turns;
    /// Among those of the whole request.
    std::size_t first_wavefront = 0;
    std::uint32_t wavefronts = 0;
    Rect title;
    Rect verdict;

    [[nodiscard]] Rect cell(std::uint32_t turn, std::uint32_t group) const;
  };

  /// One for each eight lanes, of which those that give no rows have no wavefronts.
  std::array<Phase, kWarpSize / kPhaseLanes> phases;
  /// By lane that gives a row.
  std::array<Rect, kWarpSize> rows;
  Rect caption;

  [[nodiscard]] static PhaseLayout of(const EventDetail& event, const CellRow& lanes, Rect area);
};

/// A click selects the lane that gives the row.
[[nodiscard]] Response respond(const PhaseLayout& layout, const EventDetail& event, const TracedBlock& block,
                               const Mouse& mouse);

}  // namespace wg::viz
