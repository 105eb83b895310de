// Paints the two halves of the Timeline view.
#pragma once

#include "viz/model/timeline/memories_layout.h"
#include "viz/model/timeline/tracks_layout.h"
#include "viz/views/frame.h"

namespace wg::viz {

void paint(const Frame& frame, const MemoriesLayout& layout);
void paint(const Frame& frame, const TracksLayout& layout, const TracksLayout::Subject& subject);

}  // namespace wg::viz
