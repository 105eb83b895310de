// A launch's findings as a list to click, and the strip that explains the open one.
#pragma once

#include "viz/views/frame.h"

namespace wg::viz {

/// Cuts what it uses off the top of `column`. However many there are, it takes a few rows.
void draw_finding_list(const Frame& frame, Rect& column);
/// While a finding is open, cuts its title, message and controls off the top of `area`.
void draw_finding_banner(const Frame& frame, Rect& area);

}  // namespace wg::viz
