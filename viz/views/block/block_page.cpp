#include "viz/views/block/block_page.h"

#include <fmt/format.h>

#include "viz/model/playback/block_axis.h"
#include "viz/views/block/block_view.h"

namespace wg::viz {

ViewEntry BlockPage::entry() {
  return {.info = {.id = View::Block, .name = "Block", .key = 'B', .help = "Block view", .axis = &request_axis()},
          .layout = {.needs_trace = true},
          .make = make_page<BlockPage>};
}

Headline BlockPage::headline(const Frame& frame) {
  const EventDetail* event = frame.navigator.event();
  if (event == nullptr) return {fmt::format("Warp {} did nothing that is traced", frame.selection().warp)};
  const Story& story = event->story;
  if (!is_access(event->site->kind) || (event->cost.requests == 0 && story.tone != Tone::Error))
    return {fmt::format("{}: {}", story.action, story.verdict), story.tone};
  return {fmt::format("{}: {}, {}{}", story.action, story.headline, story.tone == Tone::Waste ? "where " : "",
                      story.verdict),
          story.tone};
}

void BlockPage::draw(const Frame& frame, Rect area) { draw_block_view(frame, area, shares_); }

}  // namespace wg::viz
