// The Warps view: which threads work between each pair of barriers, and how one warp's lanes split and rejoin.
#pragma once

#include "viz/views/frame.h"

namespace wg::viz {

/// The block must have a trace.
void draw_warps_view(const Frame& frame, Rect area);

[[nodiscard]] Headline warps_headline(const Frame& frame);

}  // namespace wg::viz
