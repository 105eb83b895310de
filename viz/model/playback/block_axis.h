// The time axes of views that show one traced block.
#pragma once

#include "viz/model/playback/time_axis.h"

namespace wg::viz {

/// The block's events, for a view that shows each all at once.
[[nodiscard]] const TimeAxis& block_axis();
/// The same for a view in which a request unfolds during its event, which then takes longer.
[[nodiscard]] const TimeAxis& request_axis();

}  // namespace wg::viz
