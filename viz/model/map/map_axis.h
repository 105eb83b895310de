// The Map's time: one launch from 0 to 1, line by line or block by block. Playing runs on into the next launches.
#pragma once

#include "viz/model/playback/time_axis.h"

namespace wg::viz {

[[nodiscard]] const TimeAxis& map_axis();

}  // namespace wg::viz
