#include "viz/views/map/cube_scene.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "core/explain/wording.h"
#include "viz/model/map/map_headline.h"
#include "viz/model/map/plane_layout.h"
#include "viz/views/answer.h"

namespace wg::viz {
namespace {

constexpr double kRadiansPerUnit = 0.006;
constexpr float kLeastTurn = 6;
constexpr float kCompassLength = 80;
/// How much of the background is in each of a die's three sides.
constexpr std::array<float, 3> kSideShades{0.4F, 0.22F, 0};

void paint_die(const MapBrush& brush, const MapArray& array, const CubeLayout& layout, const CubeLayout::Die& die,
               bool is_selected) {
  const Theme& theme = brush.frame.theme;
  const bool is_inside = array.box().holds(die.spot);
  const CellLook look = is_inside ? brush.now.look(array, die.spot) : CellLook{};
  Color color = is_inside ? brush.ink(array).of(look) : theme.overhang;
  if (color == theme.panel) color = theme.raised;
  if (look.mark != CellMark::None) color = color.toward(mark_color(theme, look.mark), 0.6F);
  if (is_selected) color = theme.selection;
  for (std::size_t side = 0; side < die.sides.size(); ++side)
    brush.frame.canvas.quad(die.sides[side], color.toward(theme.background, kSideShades[side]));
  if (look.fill != CellLook::Fill::Value || layout.cell_size() < 2 * size::kTextRow) return;
  const Quad& front = die.sides.back();
  const Point middle{(front[0].x + front[2].x) / 2, (front[0].y + front[2].y) / 2};
  const Rect label = Rect{middle.x, middle.y, 0, 0}.centered(std::abs(front[1].x - front[0].x), size::kTextRow);
  const std::string text = cell_text(array.fields, look.bytes);
  // A number that a nearer die hides in part would read as another.
  const Rect ink = label.centered(brush.frame.canvas.text_width(text, font::kCode), font::kCode.size);
  const std::array<Point, 4> corners{
      {{ink.x, ink.y}, {ink.right(), ink.y}, {ink.x, ink.bottom()}, {ink.right(), ink.bottom()}}};
  if (std::ranges::all_of(corners, [&](Point corner) { return layout.spot_at(corner) == die.spot; }))
    text_if_it_fits(brush.frame.canvas, label, text, font::kCode, theme.ink_on(color));
}

void paint_compass(const Frame& frame, const CubeLayout& layout, Point origin) {
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const Point way = layout.way_of(axis);
    const auto at = [&](float length) { return Point{origin.x + way.x * length, origin.y + way.y * length}; };
    frame.canvas.arrow(origin, at(kCompassLength), frame.theme.muted, size::kLine);
    const Point label = at(kCompassLength + size::kPad);
    frame.canvas.text(Rect{label.x, label.y, 0, 0}.inset(-size::kPad), std::string(1, "xyz"[axis]), font::kCode,
                      frame.theme.text, Align::Center);
  }
}

}  // namespace

Headline CubeScene::headline(const Frame& frame) { return grid_headline(palette_->now(frame)); }

bool CubeScene::follow_mouse(const Pointer& pointer) {
  if (!pointer.dragging) return std::exchange(grip_, std::nullopt) && !std::exchange(has_turned_, false);
  const Point from = grip_.value_or(pointer.position);
  const Point moved{pointer.position.x - from.x, pointer.position.y - from.y};
  has_turned_ = has_turned_ || std::hypot(moved.x, moved.y) >= kLeastTurn;
  grip_ = has_turned_ ? pointer.position : from;
  if (!has_turned_) return false;
  turn_.yaw -= moved.x * kRadiansPerUnit;
  turn_.pitch = std::clamp(turn_.pitch + moved.y * kRadiansPerUnit, -std::numbers::pi / 2, std::numbers::pi / 2);
  return false;
}

std::string CubeScene::draw(const Frame& frame, Rect area) {
  const MapNow now = palette_->now(frame);
  const MapBrush brush = palette_->brush(frame, now);
  const MapArray& array = *now.home();
  const Pointer pointer = frame.canvas.pointer(area);
  const bool is_clicked = follow_mouse(pointer);
  // Playing a launch turns it once round.
  const CubeLayout layout(array, area, {turn_.yaw + 2 * std::numbers::pi * frame.navigator.map().share(), turn_.pitch});
  const Canvas::Clip clip(frame.canvas, area);
  const std::optional<Spot> own = selected_spot(now, array);
  for (const CubeLayout::Die& die : layout.dice()) paint_die(brush, array, layout, die, die.spot == own);
  const CellInk ink = brush.ink(array).seen_through();
  for (const CubeLayout::Sheet& sheet : array.is_from_traces ? std::span<const CubeLayout::Sheet>() : layout.sheets()) {
    const Patch& patch = array.patches.front();
    const Spot covered = patch.box().size();
    frame.canvas.image(sheet.corners,
                       brush.bitmaps.of(now, ink, patch, std::min(sheet.slice / patch.step.z, patch.count.z - 1)),
                       {0, 0, fraction(array.geometry.size.x, covered.x), fraction(array.geometry.size.y, covered.y)});
  }
  for (const auto& [from, to] :
       layout.dice().empty() ? layout.edges_of(array.box()) : std::vector<std::pair<Point, Point>>())
    frame.canvas.line(from, to, frame.theme.muted, size::kHair);
  if (const std::optional<Placement>& placement = array.placement; placement && !placement->is_flat) {
    for (const auto& [from, to] :
         layout.edges_of(placement->block_box.moved(placement->shift_of(now.selected().block))))
      frame.canvas.line(from, to, frame.theme.selection, size::kLine);
  }
  frame.canvas.text(Rect(area).cut_top(size::kControl), array.array.name, font::kLargeCode,
                    frame.theme.of(array.array.space));
  paint_compass(frame, layout,
                {area.x + kCompassLength + size::kControl, area.bottom() - kCompassLength - size::kControl});
  if (const std::optional<Spot> spot =
          pointer.hovered && !has_turned_ ? layout.spot_at(pointer.position) : std::nullopt)
    answer(frame, now.respond(array, *spot, is_clicked));
  if (layout.sheets().empty()) return "drag to turn it";
  return array.is_sampled() || array.is_from_traces ? source_note(now) : "low values are clear · drag to turn it";
}

}  // namespace wg::viz
