// The strip across the top: the program, where it runs, the selection, and the views.
#pragma once

#include "viz/views/frame.h"

namespace wg {

enum class Dialog { None, Open, Keys };

/// Returns the dialog that the user asked for.
[[nodiscard]] Dialog draw_top_bar(const Frame& frame, Rect area);

}  // namespace wg
