#include "viz/views/warps/warps_page.h"

#include "viz/model/playback/block_axis.h"
#include "viz/views/warps/warps_view.h"

namespace wg::viz {

ViewEntry WarpsPage::entry() {
  return {.info = {.id = View::Warps, .name = "Warps", .key = 'W', .help = "Warps view", .axis = &block_axis()},
          .layout = {.needs_trace = true, .is_under_more = true},
          .make = make_page<WarpsPage>};
}

Headline WarpsPage::headline(const Frame& frame) { return warps_headline(frame); }

void WarpsPage::draw(const Frame& frame, Rect area) { draw_warps_view(frame, area); }

}  // namespace wg::viz
