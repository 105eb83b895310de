// Tiles on their way from global memory through shared memory.
#pragma once

#include "viz/views/map/map_scene.h"

namespace wg::viz {

[[nodiscard]] std::unique_ptr<MapScene> make_tiles_scene();

}  // namespace wg::viz
