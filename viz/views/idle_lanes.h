// The colour of the lanes that a block has no threads for.
#pragma once

#include "core/analysis/costs/guards.h"
#include "viz/render/theme.h"

namespace wg::viz {

[[nodiscard]] inline Color idle_lane_color(const Theme& theme, const LaunchBegin& begin) {
  return is_blackboard_sized(begin) ? theme.faint : theme.waste;
}

}  // namespace wg::viz
