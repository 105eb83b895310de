// The sweep under the Sizing view: curves over one size or a constant, and heat maps over two sizes.
#pragma once

#include "viz/views/frame.h"

namespace wg::viz {

class SweepPanel {
 public:
  void draw(const Frame& frame, Rect area);

 private:
  std::size_t sweep_ = 0;             ///< 0 for shapes; the constants follow.
  std::uint32_t followed_trial_ = 0;  ///< Opening a trial turns to its sweep.
  std::size_t known_constants_ = 0;   ///< So does the first trial of a constant.
  std::size_t traffic_ = 0;           ///< Which of the figures that share the last plot.
};

}  // namespace wg::viz
