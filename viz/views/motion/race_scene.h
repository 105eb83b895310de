// Both orders of a race, with their two results.
#pragma once

#include "viz/views/map/map_scene.h"

namespace wg::viz {

[[nodiscard]] std::unique_ptr<MapScene> make_race_scene();

}  // namespace wg::viz
