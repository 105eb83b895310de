#include "viz/views/matrix/matrix_page.h"

#include <fmt/format.h>

#include "viz/model/playback/chosen_events_axis.h"
#include "viz/views/matrix/matrix_picture.h"

namespace wg::viz {
namespace {

const ChosenEventsAxis& matrix_axis() {
  static const ChosenEventsAxis kAxis(merit_as_matrix);
  return kAxis;
}

}  // namespace

ViewEntry MatrixPage::entry() {
  return {.info = {.id = View("matrix"),
                   .name = "Matrix",
                   .key = 'M',
                   .help = "Matrix view (tensor cores)",
                   .axis = &matrix_axis(),
                   .needs_shift = true},
          .layout = {.width = ViewWidth::Wide, .room = {1254, 780}, .needs_trace = true, .is_under_more = true},
          .make = make_page<MatrixPage>};
}

void MatrixPage::prepare(Navigator& navigator) {
  const TracedBlock* block = navigator.block();
  const std::optional<EventId> id =
      block != nullptr ? matrix_axis().event_at(*block, navigator.selection().warp, navigator.time()) : std::nullopt;
  scene_ = id ? std::optional(MatrixScene::of(*block, *id)) : std::nullopt;
}

Headline MatrixPage::headline(const Frame& frame) {
  if (scene_) return {scene_->headline};
  if (std::ranges::none_of(frame.navigator.kernel().sites, is_matrix_instruction))
    return {"This kernel does not use the tensor cores"};
  return {fmt::format("Warp {} has no matrix instruction in its trace", frame.selection().warp)};
}

void MatrixPage::draw(const Frame& frame, Rect area) {
  if (scene_) return draw_matrix_picture(frame, *scene_, area);
  frame.canvas.paragraph(area,
                         "For wmma, mma, wgmma and ldmatrix, this view shows the tiles, and which lane's register "
                         "holds which element.",
                         font::kBody, frame.theme.muted);
}

}  // namespace wg::viz
