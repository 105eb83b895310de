// The time axes of views that show a whole launch.
#pragma once

#include "viz/model/playback/time_axis.h"

namespace wg::viz {

/// The launch's schedule: when blocks start and end on the SMs.
[[nodiscard]] const TimeAxis& launch_axis();
/// The same, and long enough for the launch that it is compared with too.
[[nodiscard]] const TimeAxis& compared_launch_axis();
/// For a view that has no timeline. Nothing plays, and the cursor waits on the launch's schedule.
[[nodiscard]] const TimeAxis& no_axis();

}  // namespace wg::viz
