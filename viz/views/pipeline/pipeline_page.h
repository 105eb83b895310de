// The Pipeline view: the buffers that a block's asynchronous copies fill, over time.
#pragma once

#include "viz/views/view_page.h"

namespace wg::viz {

class PipelinePage final : public ViewPage {
 public:
  [[nodiscard]] static ViewEntry entry();

  [[nodiscard]] Headline headline(const Frame& frame) override;
  void draw(const Frame& frame, Rect area) override;
};

}  // namespace wg::viz
