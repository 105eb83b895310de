// Which part of a large array to fetch, so that what is in sight is as sharp as the screen.
#pragma once

#include <optional>

#include "viz/model/map/map_array.h"

namespace wg::viz {

/// Empty if the array has enough of `in_sight`.
[[nodiscard]] std::optional<CellWindow> wanted_detail(const MapArray& array, SpotBox in_sight);

}  // namespace wg::viz
