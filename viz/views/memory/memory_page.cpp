#include "viz/views/memory/memory_page.h"

#include "viz/model/playback/launch_axis.h"
#include "viz/views/memory/memory_view.h"

namespace wg::viz {

ViewEntry MemoryPage::entry() {
  return {.info = {.id = View::Memory, .name = "Memory", .key = 'M', .help = "Memory view", .axis = &launch_axis()},
          // Its five columns need a lesson's whole width.
          .layout = {.width = ViewWidth::Wide, .room = {1290, 574}, .spans_lesson = true, .is_under_more = true},
          .make = make_page<MemoryPage>};
}

void MemoryPage::draw(const Frame& frame, Rect area) { draw_memory_view(frame, area); }

}  // namespace wg::viz
