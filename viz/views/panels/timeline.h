// The bottom panel: the playback controls, and a timeline for each SM or warp.
#pragma once

#include "viz/model/panels/timeline_layout.h"
#include "viz/views/frame.h"

namespace wg::viz {

class Timeline {
 public:
  /// `side_width` is kept for a plot on the right, where the view has one.
  void draw(const Frame& frame, Rect area, float side_width);

 private:
  void draw_sms(const Frame& frame, Rect area);
  void draw_warps(const Frame& frame, Rect area);

  RowWindow sms_;
  RowWindow warps_;
};

}  // namespace wg::viz
