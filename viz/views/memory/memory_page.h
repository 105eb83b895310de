// The Memory view, as the Viewer knows it.
#pragma once

#include "viz/views/view_page.h"

namespace wg::viz {

class MemoryPage final : public ViewPage {
 public:
  [[nodiscard]] static ViewEntry entry();

  [[nodiscard]] Headline headline(const Frame& frame) override;
  void draw(const Frame& frame, Rect area) override;
};

}  // namespace wg::viz
