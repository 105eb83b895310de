// What a trial found: its verdict, the elements that differ, and its counters.
#pragma once

#include "viz/views/frame.h"

namespace wg::viz {

/// The right-hand column of the Sizing view. Cuts what it uses off the top of `column`.
void draw_trial_facts(const Frame& frame, Rect& column);
/// While a trial is open, cuts a strip with its verdict and the way back off the top of `area`.
void draw_trial_banner(const Frame& frame, Rect& area);
/// Fades what has been drawn in `area` if it is about another shape than the one being tried, and says so.
void veil_if_stale(const Frame& frame, Rect area);

}  // namespace wg::viz
