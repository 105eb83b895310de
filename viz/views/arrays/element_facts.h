// The right column for a selected element: its value, and who wrote and read it.
#pragma once

#include "viz/views/frame.h"

namespace wg::viz {

/// Cuts what it uses off the top of `column`. `width` is the array's row length, or 0 for a vector.
void draw_element_facts(const Frame& frame, Rect& column, std::int64_t width);

/// Selects the element that an access reached, in the Arrays view. Does nothing outside every array.
void show_element(const Frame& frame, LaneAccess access);

}  // namespace wg::viz
