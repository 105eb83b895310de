// A reduction, scan or sort, step by step.
#pragma once

#include "viz/views/map/map_scene.h"

namespace wg::viz {

[[nodiscard]] std::unique_ptr<MapScene> make_tree_scene();

}  // namespace wg::viz
