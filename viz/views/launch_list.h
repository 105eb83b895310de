// The launches so far, the buttons that move the program on, and what it is doing now.
#pragma once

#include "viz/views/frame.h"
#include "viz/widgets/controls.h"

namespace wg {

class LaunchList {
 public:
  [[nodiscard]] static float height(const Navigator& navigator);
  void draw(const Frame& frame, Rect area);

 private:
  Scroll scroll_;
  std::uint32_t revealed_launch_ = 0;
};

}  // namespace wg
