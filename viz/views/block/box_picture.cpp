#include "viz/model/block/box_layout.h"
#include "viz/views/block/event_pictures.h"
#include "viz/widgets/controls.h"

namespace wg::viz {
namespace {

constexpr float kLeastBoxSide = 4;
constexpr float kBoxIndexWidth = 110;

void paint_end(const Frame& frame, const BoxLayout::End& end) {
  Canvas& canvas = frame.canvas;
  const Theme& theme = frame.theme;
  const Color color = theme.of(end.space);
  Rect title = end.title;
  heading(canvas, title, end.name, end.note);
  canvas.fill(end.array, theme.dim(color));
  for (const Rect other : end.others) {
    canvas.fill(other, theme.half(color));
    canvas.outline(other, theme.background, 0, size::kHair);
  }
  const Rect box = end.box.centered(std::max(end.box.w, kLeastBoxSide), std::max(end.box.h, kLeastBoxSide));
  canvas.hatch(box, theme.muted);
  if (const Rect inside = box.clipped_to(end.array); !inside.empty()) canvas.fill(inside, color);
  const Rect array = end.array;
  for (int line = 1; end.cell && static_cast<float>(line + 1) * end.cell->x < array.w + 1; ++line)
    canvas.fill({array.x + static_cast<float>(line) * end.cell->x, array.y, size::kHair, array.h}, theme.background);
  for (int line = 1; end.cell && static_cast<float>(line + 1) * end.cell->y < array.h + 1; ++line)
    canvas.fill({array.x, array.y + static_cast<float>(line) * end.cell->y, array.w, size::kHair}, theme.background);
  canvas.outline(box.inset(-size::kHair), theme.selection, size::kCellRadius, size::kLine);

  const float height = font::kTitle.size;
  const Rect above{array.x, std::min(array.y, box.y) - height - size::kHair, std::max(array.w, kBoxIndexWidth), height};
  canvas.text(above, end.columns[0], font::kTiny, theme.faint);
  if (array.w > canvas.text_width(end.columns[0] + "00" + end.columns[1], font::kTiny))
    canvas.text({array.x, above.y, array.w, height}, end.columns[1], font::kTiny, theme.faint, Align::Right);
  const Rect beside{std::min(array.x, box.x) - kBoxIndexWidth - size::kGap, array.y, kBoxIndexWidth, height};
  canvas.text(beside, end.rows[0], font::kTiny, theme.faint, Align::Right);
  if (array.h > 2 * height)
    canvas.text({beside.x, array.bottom() - height, beside.w, height}, end.rows[1], font::kTiny, theme.faint,
                Align::Right);
}

}  // namespace

void draw_box_picture(const EventStage& stage) {
  const Frame& frame = stage.frame;
  const BoxLayout layout = BoxLayout::of(stage.event, *frame.navigator.block(), stage.area);
  paint_end(frame, layout.from);
  paint_end(frame, layout.to);
  const Rect from = layout.from.box;
  const Rect to = layout.to.box;
  if (layout.from.title.y == layout.to.title.y) {
    frame.canvas.arrow({from.right(), from.center().y}, {to.x - size::kTight, to.center().y}, frame.theme.selection,
                       size::kLine);
  } else {
    frame.canvas.arrow(from.bottom_center(), {to.center().x, to.y - size::kTight}, frame.theme.selection, size::kLine);
  }
  Rect row = layout.remark;
  if (layout.from.others.size() > 1 || layout.to.others.size() > 1) {
    Rect key = row.cut_right(frame.canvas.text_width("other copies", font::kSmall) + size::kControl + size::kGap);
    legend(frame.canvas, key, frame.theme.half(frame.theme.global), "other copies");
  }
  fitted_text(frame.canvas, row, layout.words, font::kTitle, frame.theme.working);
}

}  // namespace wg::viz
