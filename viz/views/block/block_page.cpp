#include "viz/views/block/block_page.h"

#include "viz/model/playback/block_axis.h"
#include "viz/views/block/block_view.h"

namespace wg::viz {

ViewEntry BlockPage::entry() {
  return {.info = {.id = View::Block, .name = "Block", .key = 'B', .help = "Block view", .axis = &request_axis()},
          .layout = {.needs_trace = true},
          .make = make_page<BlockPage>};
}

void BlockPage::draw(const Frame& frame, Rect area) { draw_block_view(frame, area, shares_); }

}  // namespace wg::viz
