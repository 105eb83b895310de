// The bottom panel: the playback controls, and a timeline for each SM or warp.
#pragma once

#include <optional>

#include "viz/views/frame.h"

namespace wg::viz {

class Timeline {
 public:
  /// `side_width` is kept for a plot on the right, where the view has one.
  void draw(const Frame& frame, Rect area, float side_width);

 private:
  /// Which rows are in sight. It follows the selection, and the wheel.
  struct RowWindow {
    std::uint32_t first = 0;
    std::optional<std::uint32_t> followed;

    void update(std::uint32_t selected, std::uint32_t shown, std::uint32_t total, float wheel);
  };

  void draw_sms(const Frame& frame, Rect area);
  void draw_warps(const Frame& frame, Rect area);

  RowWindow sms_;
  RowWindow warps_;
};

}  // namespace wg::viz
