// What the program has printed.
#pragma once

#include "viz/model/panels/text_lines.h"
#include "viz/views/frame.h"
#include "viz/widgets/controls.h"

namespace wg::viz {

class OutputPanel {
 public:
  void draw(const Frame& frame, Rect area);

 private:
  OutputRows rows_;
  Scroll scroll_;
};

}  // namespace wg::viz
