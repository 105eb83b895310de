// The picture of an error or a warning: who did it, and where that led. It needs no trace, and says more with one.
#pragma once

#include <span>

#include "viz/views/frame.h"

namespace wg::viz {

/// The navigator must be drawing a finding.
void draw_finding_picture(const Frame& frame, Rect area);

/// The part for accesses: the array, and the element that the curves from `sources`, one for each moment, lead to.
void draw_finding_array(const Frame& frame, Rect area, std::span<const Point> sources);

/// Tells the two parties of a finding apart. A single one has the colour of its severity.
[[nodiscard]] Color party_color(const Frame& frame, std::size_t moment);

}  // namespace wg::viz
