// What the window says when there is no picture to draw, or something about the run must be known.
#pragma once

#include "viz/views/frame.h"

namespace wg::viz {

/// Fills the middle while there is no launch: the build's progress, or why the run ended without one.
void draw_run_card(const Frame& frame, Rect area);
/// If the run has failed, is not whole or was guessed, cuts a banner that says so off the top of `area`.
void draw_failure_banner(const Frame& frame, Rect& area);
/// While the CPU engine works through a launch, cuts its progress and a way to cancel off the top of `area`.
void draw_progress_banner(const Frame& frame, Rect& area);
/// Fills the middle for a launch without a usable grid: a graph, or an invalid launch.
void draw_shapeless_launch(const Frame& frame, Rect area);

/// Says that the selected block has no trace, and offers what can be done. Cuts what it uses off `area`.
void draw_untraced(const Frame& frame, Rect& area, Align align);

/// Fills the middle with the same.
void draw_untraced_block(const Frame& frame, Rect area);
/// A button at the right of `row` that starts the program again without optimisation. Returns its width.
float offer_debug(const Frame& frame, Rect row);

/// Each cuts what it uses off the top of `column`. Alerts are findings, and limits of the recording.
void draw_alerts(const Frame& frame, Rect& column);
/// Why the run is simulated, where the user did not ask for that.
void draw_engine_reason(const Frame& frame, Rect& column);
/// Which blocks were checked, in small print.
void draw_coverage(const Frame& frame, Rect& column);

}  // namespace wg::viz
