// Two blocks' shared memory, side by side.
#pragma once

#include "viz/views/map/map_scene.h"

namespace wg::viz {

[[nodiscard]] std::unique_ptr<MapScene> make_blocks_scene();

}  // namespace wg::viz
