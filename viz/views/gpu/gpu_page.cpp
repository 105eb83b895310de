#include "viz/views/gpu/gpu_page.h"

#include "viz/model/playback/launch_axis.h"
#include "viz/views/gpu/chip_picture.h"
#include "viz/views/gpu/fold_picture.h"

namespace wg::viz {

ViewEntry GpuPage::entry() {
  return {.info = {.id = View::Gpu, .name = "GPU", .key = 'G', .help = "GPU view", .axis = &launch_axis()},
          .make = make_page<GpuPage>};
}

void GpuPage::draw(const Frame& frame, Rect area) {
  // The part of the height that the grid and the block take.
  constexpr float kTopShare = 0.49F;
  const Rect top = area.cut_top(area.h * kTopShare);
  grid_.draw(frame, top.span(0, 0.47F));
  draw_fold_picture(frame, top.span(0.5F, 1));
  draw_chip_picture(frame, area);
}

}  // namespace wg::viz
