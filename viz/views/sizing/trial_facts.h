// What a trial found: its verdict, the elements that differ, and its counters.
#pragma once

#include "viz/views/frame.h"

namespace wg::viz {

/// Of the selected trial. Cuts what it uses off the top of `column`.
void draw_verdict(const Frame& frame, Rect& column);
/// What the Sizing view has in the drawer. Cuts what it uses off the top of `column`.
void draw_trial_facts(const Frame& frame, Rect& column);
/// While a trial is open, cuts a strip with its verdict and the way back off the top of `area`.
void draw_trial_banner(const Frame& frame, Rect& area);
/// Fades what has been drawn in `area` if it is about another shape than the one being tried, and says so.
void veil_if_stale(const Frame& frame, Rect area);

}  // namespace wg::viz
