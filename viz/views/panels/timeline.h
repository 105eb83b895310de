// A timeline for each SM or warp, in the drawer.
#pragma once

#include "viz/model/panels/timeline_layout.h"
#include "viz/views/frame.h"

namespace wg::viz {

class Timeline {
 public:
  void draw(const Frame& frame, Rect area);

 private:
  void draw_sms(const Frame& frame, Rect area);
  void draw_warps(const Frame& frame, Rect area);

  RowWindow sms_;
  RowWindow warps_;
};

}  // namespace wg::viz
