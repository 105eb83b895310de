// The strip across the top: the program, where it runs, the selection, and the views.
#pragma once

#include "viz/views/frame.h"

namespace wg::viz {

struct ViewLayout;

enum class Dialog { None, Open, Keys, Lessons };

/// Returns the dialog that the user asked for.
/// `layout` is the shown view's. `has_lesson` is whether one waits to be gone back to.
[[nodiscard]] Dialog draw_top_bar(const Frame& frame, Rect area, const ViewLayout& layout, bool has_lesson);

/// Cuts "Live on", "Simulated" or "Recording", with the GPU's name, off the left of `row`.
void draw_badge(Canvas& canvas, Rect& row, const Recording& recording, bool live);

}  // namespace wg::viz
