// The Map's pictures of data in motion.
#pragma once

#include "viz/views/map/map_scene.h"

namespace wg::viz {

/// For Tiles, Tree, Blocks or Race.
[[nodiscard]] std::unique_ptr<MapScene> make_motion_scene(MapPicture picture);

}  // namespace wg::viz
