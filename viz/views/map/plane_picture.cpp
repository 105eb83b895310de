#include "viz/views/map/plane_picture.h"

#include <fmt/format.h>

#include <algorithm>

#include "core/explain/wording.h"

namespace wg::viz {
namespace {

/// More slices than this are thinned out.
constexpr std::size_t kMostSlicesDrawn = 1024;

void paint_title(const MapBrush& brush, const PlanePanel& panel) {
  Canvas& canvas = brush.frame.canvas;
  const Theme& theme = brush.frame.theme;
  const MapArray& array = *panel.array;
  const Rect covered = panel.covered();
  const float above = covered.y - kRulerHeight * static_cast<float>(panel.rulers) - panel.title.h;
  const float left = panel.rulers > 0 ? covered.x - (panel.viewport.x - panel.title.x) : covered.x;
  Rect row{left, above, std::min(panel.title.right(), std::max(covered.right(), left + panel.title.w * 0.8F)) - left,
           panel.title.h};
  const Rect name =
      row.cut_left(canvas.text(row, array.array.name, font::kLargeCode, theme.of(array.array.space)) + size::kPad);
  if (brush.now.subject().arrays.size() > 1) {
    const bool is_large = brush.frame.navigator.map().focus() == array.array.name;
    if (canvas.pointer(name).hovered)
      canvas.set_tooltip(is_large ? "Click to share the room again." : "Click to enlarge it.");
    if (canvas.pointer(name).clicked) brush.frame.ask(action::FocusArray{is_large ? "" : array.array.name});
  }
  const char* role = array.is_written ? (array.is_read ? "updated" : "written") : "read";
  for (const std::string& words : {fmt::format("{}, {}", extents_text(array.array), role), extents_text(array.array)}) {
    if (canvas.text_width(words, font::kSmall) > row.w) continue;
    row.cut_left(canvas.text(row, words, font::kSmall, theme.muted));
    break;
  }
  if (panel.camera.scale() < 2 * kSingleCellWidth) brush.ink(array).draw_key(canvas, row);
}

void paint_bitmaps(const MapBrush& brush, const PlanePanel& panel, const SpotBox& seen) {
  const MapArray& array = *panel.array;
  const auto covers = [&](const Patch& patch) { return !array.is_from_traces && patch.box().within(seen) == seen; };
  // Nothing under the finest that covers it all can be seen.
  const auto hidden = std::ranges::find_if(array.patches.rbegin(), array.patches.rend(), covers).base();
  for (const Patch& patch : std::span(hidden == array.patches.begin() ? hidden : hidden - 1, array.patches.end())) {
    const SpotBox part = patch.box().within(seen);
    if (part.empty()) continue;
    const Rect rect = panel.camera.to_screen(panel.tiling.rect_of(part, seen.low.z));
    const Spot whole = patch.box().size();
    const Spot from = part.low - patch.first;
    brush.frame.canvas.image(
        {Point{rect.x, rect.y}, {rect.right(), rect.y}, {rect.right(), rect.bottom()}, {rect.x, rect.bottom()}},
        brush.bitmaps.of(brush.now, brush.ink(array), patch, from.z / patch.step.z),
        {fraction(from.x, whole.x), fraction(from.y, whole.y), fraction(part.size().x, whole.x),
         fraction(part.size().y, whole.y)});
  }
}

void paint_single_cells(const MapBrush& brush, const PlanePanel& panel, const SpotBox& seen) {
  const MapArray& array = *panel.array;
  for (Spot spot = seen.low; spot.y < seen.high.y; ++spot.y) {
    for (spot.x = seen.low.x; spot.x < seen.high.x; ++spot.x) {
      const Rect cell = panel.camera.to_screen(panel.tiling.rect_of(spot));
      if (array.box().holds(spot)) {
        paint_cell(brush, array, spot, cell, {.thread = array.placement || array.is_written});
      } else if (const std::optional<PlacedThread> thread = array.thread_at(spot)) {
        paint_outside_cell(brush, *thread, cell);
      }
    }
  }
}

void paint_slice(const MapBrush& brush, const PlanePanel& panel, const SpotBox& seen) {
  Canvas& canvas = brush.frame.canvas;
  const Theme& theme = brush.frame.theme;
  const MapArray& array = *panel.array;
  const auto rect_of = [&](const SpotBox& box) {
    return panel.camera.to_screen(panel.tiling.rect_of(box, seen.low.z));
  };
  if (array.geometry.rank == 3) {
    const Rect slice = rect_of(panel.tiling.extent());
    const float room = std::min(size::kHeading, slice.h / 5);
    const std::string name = fmt::format("{}[{}]", array.array.name, seen.low.z - array.geometry.origin.z);
    const Rect title = Rect{slice.x, slice.y - room, slice.w, room}.clipped_to(panel.viewport);
    text_if_it_fits(canvas, title, name, font::kCode, theme.muted);
  }
  if (panel.camera.scale() >= kSingleCellWidth) return paint_single_cells(brush, panel, seen);
  for (const SpotBox& box :
       array.placement ? boxes_on_array(array, array.placement->reach()) : std::vector<SpotBox>()) {
    if (!box.within(seen).empty()) canvas.fill(rect_of(box.within(seen)), theme.overhang);
  }
  const SpotBox data = seen.within(array.box());
  if (data.empty()) return;
  canvas.fill(rect_of(data), theme.panel);
  if (array.is_from_traces) canvas.hatch(rect_of(data), theme.raised);
  paint_bitmaps(brush, panel, data);
}

void paint_own_uses(const MapBrush& brush, const PlanePanel& panel) {
  const MapNow& now = brush.now;
  const ThreadStory* story = now.story(now.selected());
  if (story == nullptr || now.is_flitting()) return;
  std::vector<Ring> rings;
  // What it writes goes on top.
  for (const bool writes : {false, true}) {
    for (const CellUse& use : story->uses) {
      if (use.array != panel.array || !now.has_come(use.round) || (use.kind != SiteKind::Load) != writes) continue;
      rings.push_back(ring_of(brush, use,
                              panel.array->geometry.rank == 1
                                  ? panel.row().cell(use.spot.x)
                                  : panel.camera.to_screen(panel.tiling.rect_of(use.spot))));
    }
  }
  paint_rings(brush.frame, rings);
}

std::vector<SpotBox> slices_seen(const PlanePanel& panel) {
  if (panel.array->geometry.rank == 1) return {};
  std::vector<SpotBox> seen = panel.tiling.seen_in(panel.camera.visible());
  const auto step = static_cast<std::int64_t>(seen.size() / kMostSlicesDrawn + 1);
  std::erase_if(seen, [&](const SpotBox& slice) { return slice.low.z % step != 0; });
  return seen;
}

}  // namespace

void paint(const MapBrush& brush, const PlaneLayout& layout) {
  Canvas& canvas = brush.frame.canvas;
  for (const PlanePanel& panel : layout.panels) {
    paint_title(brush, panel);
    if (panel.rulers > 0) paint_rulers(brush, panel);
    const Rect below{panel.viewport.x, panel.viewport.bottom(), panel.viewport.w, font::kTiny.size + 2};
    if (panel.array->geometry.rank == 1) paint_indices(brush.frame, panel.row(), panel.array->geometry.origin.x, below);
    const Canvas::Clip clip(canvas, panel.viewport);
    if (panel.array->geometry.rank == 1) paint_row(brush, *panel.array, panel.row());
    for (const SpotBox& seen : slices_seen(panel)) paint_slice(brush, panel, seen);
  }
  // Lines go over the bitmaps.
  canvas.begin_layer();
  for (const PlanePanel& panel : layout.panels) {
    const Canvas::Clip clip(canvas, panel.viewport.inset(-size::kLine));
    for (const SpotBox& seen : slices_seen(panel)) paint_blocks(brush, panel, seen);
    paint_own_uses(brush, panel);
  }
}

}  // namespace wg::viz
