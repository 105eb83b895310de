// The GPU view: the grid, the selected block folded into warps, and the SMs.
#pragma once

#include "viz/views/gpu/grid_picture.h"
#include "viz/views/view_page.h"

namespace wg::viz {

class GpuPage final : public ViewPage {
 public:
  [[nodiscard]] static ViewEntry entry();

  [[nodiscard]] Headline headline(const Frame& frame) override;
  void draw(const Frame& frame, Rect area) override;

 private:
  GridPicture grid_;
};

}  // namespace wg::viz
