// What the Sizing view's two pages have in common: the tabs between them, and the keys that change a size.
#pragma once

#include <vector>

#include "viz/views/frame.h"
#include "viz/views/panels/shortcut.h"

namespace wg::viz {

/// For a launch with neither a grid nor a block, fills `area` with why there is nothing to size, and returns true.
[[nodiscard]] bool draw_if_unsized(const Frame& frame, Rect area);
/// Cuts a failure's banner and a row with the tabs off the top of `area`. Returns the rest of that row.
[[nodiscard]] Rect draw_sizing_tabs(const Frame& frame, Rect& area);

/// The list of keys shows the first for both.
[[nodiscard]] std::vector<Shortcut> shape_keys();
[[nodiscard]] std::vector<Shortcut> calculator_keys();

}  // namespace wg::viz
