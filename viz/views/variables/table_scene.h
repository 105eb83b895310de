// The Map's table of threads against their variables.
#pragma once

#include "viz/views/map/map_scene.h"

namespace wg::viz {

[[nodiscard]] std::unique_ptr<MapScene> make_table_scene();

}  // namespace wg::viz
