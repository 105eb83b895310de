#include "viz/views/map/grid_scene.h"

#include <fmt/format.h>

#include "core/explain/wording.h"
#include "core/source/constants.h"
#include "viz/model/map/detail_window.h"
#include "viz/model/map/map_headline.h"
#include "viz/views/answer.h"
#include "viz/views/map/plane_picture.h"
#include "viz/views/map/strip_picture.h"
#include "viz/widgets/controls.h"

namespace wg::viz {
namespace {

constexpr double kLeastCutPitch = 6;

/// The data as the dragged block would cut it, from where block 0 starts.
void paint_cuts(const MapBrush& brush, const BlockHandle& dragged, const BlockHandle& handle, const Camera& camera,
                Rect viewport) {
  Canvas& canvas = brush.frame.canvas;
  const Canvas::Clip clip(canvas, viewport);
  const Dim3 at = brush.now.begin().grid.position_of(brush.now.selected().block);
  const Color color = brush.frame.theme.accent;
  const auto cut = [&](std::size_t axis, double start, double was, double pitch, double from, double to, auto line) {
    if (pitch * camera.scale() < kLeastCutPitch) return;
    start -= was * static_cast<double>(along(Spot{at.x, at.y, at.z}, axis));
    const auto last = static_cast<std::int64_t>(std::floor((to - start) / pitch));
    for (auto index = static_cast<std::int64_t>(std::max(0.0, std::ceil((from - start) / pitch))); index <= last;
         ++index) {
      const double place = start + static_cast<double>(index) * pitch;
      canvas.fill(line(camera.to_screen(WorldPoint{place, place})).inset(-1), color);
    }
  };
  const WorldRect seen = camera.visible();
  if (handle.across)
    cut(*handle.across, handle.box.x, handle.box.w, dragged.box.w, seen.x, seen.right(),
        [&](Point p) { return Rect{p.x, viewport.y, 0, viewport.h}; });
  if (handle.down)
    cut(*handle.down, handle.box.y, handle.box.h, dragged.box.h, seen.y, seen.bottom(),
        [&](Point p) { return Rect{viewport.x, p.y, viewport.w, 0}; });
}

/// Beside a vector, the overhang has words of its own.
bool has_overhang_on_plane(const MapNow& now) {
  const MapArray* home = now.home();
  return home != nullptr && home->geometry.rank > 1 && home->placement && home->placement->threads_outside() > 0;
}

/// The key of the marks that any array has.
void paint_mark_key(const MapBrush& brush, Rect row, bool has_overhang) {
  constexpr std::array<std::tuple<CellMark, const char*, Swatch>, 6> kKeys{
      {{CellMark::Wrong, "wrong", Swatch::Hatched},
       {CellMark::Contested, "several writers", Swatch::Hollow},
       {CellMark::Skipped, "not written", Swatch::Hatched},
       {CellMark::Kept, "left as it was", Swatch::Hatched},
       {CellMark::Unread, "never read", Swatch::Hollow},
       {CellMark::WrittenTwice, "written again", Swatch::Dot}}};
  for (const auto& [mark, words, swatch] : kKeys) {
    const auto has_it = [&](const MapArray& array) { return array.census.count(mark) > 0; };
    if (std::ranges::any_of(brush.now.subject().arrays, has_it))
      legend(brush.frame.canvas, row, mark_color(brush.frame.theme, mark), words, swatch);
  }
  if (has_overhang) legend(brush.frame.canvas, row, brush.frame.theme.overhang, "a thread outside the array");
}

}  // namespace

Headline GridScene::headline(const Frame& frame) {
  const MapNow now = palette_->now(frame);
  if (const std::optional<BlockHandle>& dragged = drag_.dragged()) {
    const Sizing& sizing = frame.navigator.sizing();
    const Dim3 grid = grid_on_data(now.home(), now.begin().block, dragged->block)
                          .value_or(choice_following(sizing.own().begin, dragged->block).grid);
    const std::string blocks =
        fmt::format("blocks of {} threads, and {} of them", shape_text(dragged->block), shape_text(grid));
    const Constant* constant = sizing.block_constant();
    if (constant == nullptr) return {"Try " + blocks};
    return {fmt::format("Try {} = {}: {}", constant->name,
                        value_for_block(*constant, sizing.own().begin.block, dragged->block), blocks)};
  }
  // The camera follows a request only when it is drawn, which is after this.
  const MapCursor& map = frame.navigator.map();
  const double level = zoom_.has_followed(map) ? zoom_.level_on_selection() : map.zoom().level.value_or(zoom_.level());
  const Headline whole = grid_headline(now);
  return whole.tone == Tone::Error ? whole : zoomed_headline(now, level).value_or(whole);
}

void GridScene::want_detail(const MapBrush& brush, const MapArray& array, const SpotBox& seen) {
  // Until the user zooms in, the overview is sharp enough, unless it is a trial's.
  const bool suffices = zoom_.level() == 0 && !brush.now.begin().trial;
  if (wanted_ || suffices || zoom_.camera().is_moving() || brush.now.is_flitting()) return;
  if (const std::optional<CellWindow> window = wanted_detail(array, seen))
    wanted_ = action::WantCells{array.index, *window};
}

void GridScene::ask_for_detail(const Frame& frame, Rect area) {
  fetch_button_ = {};
  if (!wanted_) return;
  const RunControl& control = frame.navigator.control();
  if (control.can_ask_engine(frame.launch())) return frame.ask(*wanted_);
  if (!control.can_rerun(frame.launch()) || control.wait_for_cells(frame.launch()) != TraceWait::None) return;
  constexpr std::string_view kLabel = "Fetch detail";
  frame.canvas.begin_layer();
  fetch_button_ = area.cut_bottom(size::kControl).cut_right(button_width(frame.canvas, kLabel));
  wanted_->may_rerun = true;
  if (button(frame.canvas, fetch_button_, kLabel, Look::Primary, "Runs the program again up to this launch."))
    frame.ask(*wanted_);
}

Mouse GridScene::mouse_on_picture(const Frame& frame) const {
  const Mouse& mouse = frame.canvas.mouse();
  const std::optional<Point> point = mouse.point();
  return is_on_knob_ || (point && fetch_button_.contains(*point)) ? Mouse() : mouse;
}

void GridScene::follow_drag(const MapBrush& brush, const std::optional<BlockHandle>& handle, Rect viewport) {
  const Frame& frame = brush.frame;
  const Sizing& sizing = frame.navigator.sizing();
  const auto allowed = [&](Dim3 wanted) {
    const Constant* constant = sizing.block_constant();
    const Dim3 own = sizing.own().begin.block;
    return constant != nullptr ? block_for_value(*constant, own, value_for_block(*constant, own, wanted)) : wanted;
  };
  is_on_knob_ =
      drag_.follow(brush.now.is_flitting() ? std::nullopt : handle, zoom_.camera(), frame.canvas.mouse(), allowed);
  if (const std::optional<Dim3> block = drag_.dropped()) frame.ask(action::DropBlockCorner{*block});
  const std::optional<BlockHandle>& shown = drag_.dragged() ? drag_.dragged() : handle;
  if (!shown || brush.now.is_flitting() || !frame.canvas.mouse().point()) return;
  frame.canvas.begin_layer();
  if (drag_.dragged() && handle) paint_cuts(brush, *shown, *handle, zoom_.camera(), viewport);
  const Rect knob = Rect{shown->knob.x, shown->knob.y, 0, 0}.inset(-kKnobRadius);
  frame.canvas.fill(knob, frame.theme.accent, kKnobRadius);
  frame.canvas.outline(knob, frame.theme.selection, kKnobRadius, size::kLine);
  if (is_on_knob_ && !drag_.dragged())
    frame.canvas.set_tooltip(frame.navigator.live() ? "Drag to run the launch with another block size."
                                                    : "Drag to see how another block size would cut the data.");
}

void GridScene::draw_strip(const MapBrush& brush, Rect area) {
  const Frame& frame = brush.frame;
  const Mouse mouse = mouse_on_picture(frame);
  StripLayout layout = StripLayout::of(brush.now, area, frame.canvas.metrics());
  const Pointer on_overview = mouse.over(overview_);
  const bool is_clicked =
      zoom_.update(layout.zoom_frame(brush.now), frame.navigator.map(), on_overview.dragging ? Mouse() : mouse);
  if (on_overview.dragging)
    zoom_.centre_on({layout.world.x + layout.world.w * fraction(on_overview.position.x - overview_.x, overview_.w), 0});
  layout.look_through(zoom_.camera());
  overview_ = layout.overview;
  paint(brush, layout, zoom_.camera());
  if (const std::optional<Point> point = mouse.point()) answer(frame, respond(layout, brush.now, *point, is_clicked));
  for (const StripLayout::ArrayRow& row : layout.arrays)
    want_detail(brush, *row.array, {{row.cells.first()}, {row.cells.end(), 1, 1}});
  follow_drag(brush, layout.handle(brush.now), layout.lanes);
  left_out_ = layout.arrays_left_out;
}

void GridScene::draw_plane(const MapBrush& brush, Rect area) {
  const Frame& frame = brush.frame;
  const Mouse mouse = mouse_on_picture(frame);
  PlaneLayout layout = PlaneLayout::of(brush.now, area);
  const bool is_clicked = zoom_.update(layout.zoom_frame(brush.now), frame.navigator.map(), layout.in_main(mouse));
  layout.look_through(zoom_.camera(), brush.now);
  paint(brush, layout);
  if (const std::optional<Point> point = mouse.point()) answer(frame, respond(layout, brush.now, *point, is_clicked));
  const auto want_in = [&](const PlanePanel& panel) {
    if (panel.array->geometry.rank == 1)
      return want_detail(brush, *panel.array, {{panel.row().first()}, {panel.row().end(), 1, 1}});
    std::optional<SpotBox> all;
    for (const SpotBox& seen : panel.tiling.seen_in(panel.camera.visible())) all = all.value_or(seen).joined(seen);
    if (all) want_detail(brush, *panel.array, *all);
  };
  want_in(layout.panels[layout.main]);
  std::ranges::for_each(layout.panels, want_in);
  follow_drag(brush, layout.handle(brush.now), layout.panels[layout.main].covered());
  left_out_ = layout.arrays_left_out;
}

std::string GridScene::draw(const Frame& frame, Rect area) {
  const MapNow now = palette_->now(frame);
  const MapBrush brush = palette_->brush(frame, now);
  const auto has_marks = [](const MapArray& array) { return !array.census.marked.empty(); };
  const bool has_overhang = has_overhang_on_plane(now);
  if (has_overhang || std::ranges::any_of(now.subject().arrays, has_marks))
    paint_mark_key(brush, area.cut_bottom(size::kHeading), has_overhang);
  wanted_.reset();
  const bool is_plane = now.home() != nullptr && now.home()->geometry.rank > 1;
  is_plane ? draw_plane(brush, area) : draw_strip(brush, area);
  ask_for_detail(frame, area);
  return left_out_ > 0 ? fmt::format("{} not shown", counted(left_out_, "more array")) : source_note(now);
}

}  // namespace wg::viz
