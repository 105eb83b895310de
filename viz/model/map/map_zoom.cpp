#include "viz/model/map/map_zoom.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace wg::viz {
namespace {

/// A level that is no closer than this to the present one is passed over.
constexpr double kLeastZoomStep = 1.3;

/// In the viewport's proportions.
WorldRect filling(WorldRect rect, Rect viewport) {
  const double width = std::max(rect.w, rect.h * viewport.w / viewport.h);
  const double height = rect.h < rect.w * 1e-6 ? rect.h : width * viewport.h / viewport.w;
  return {rect.center().x - width / 2, rect.center().y - height / 2, width, height};
}

/// Evenly closer, about the point that both levels have in the same place.
WorldRect between(const ZoomLevels& levels, double level, Rect viewport) {
  const std::size_t outer = std::min(static_cast<std::size_t>(std::max(0.0, level)), levels.size() - 2);
  const WorldRect from = filling(levels[outer], viewport);
  const WorldRect to = filling(levels[outer + 1], viewport);
  const double share = std::clamp(level - static_cast<double>(outer), 0.0, 1.0);
  const double width = from.w * std::pow(to.w / from.w, share);
  const double moved = std::abs(from.w - to.w) > from.w / 100 ? (from.w - width) / (from.w - to.w) : share;
  return {std::lerp(from.x, to.x, moved), std::lerp(from.y, to.y, moved), width, std::lerp(from.h, to.h, moved)};
}

}  // namespace

double MapZoom::scale_of(WorldRect rect) const {
  Camera trial = camera_;
  trial.fit(rect);
  return trial.scale();
}

bool MapZoom::update(const ZoomFrame& frame, const MapCursor& cursor, const Mouse& mouse) {
  const bool has_request = cursor.zooms() != zooms_;
  const bool was_whole = picture_ && level_ == 0 && !has_request;
  camera_.set_viewport(frame.viewport);
  camera_.set_limits(frame.limits);
  if (std::exchange(picture_, frame.picture) != frame.picture) is_untouched_ = true;
  const bool is_same_launch = std::exchange(launch_, frame.launch) == frame.launch;
  const bool has_moved = std::exchange(selected_, frame.selected) != frame.selected && is_same_launch;
  if (has_request) follow_request(frame, cursor);

  if (held_level_) {
    camera_.fit(between(frame.levels, *held_level_, frame.viewport));
  } else if (is_untouched_ && !(has_moved && frame.opening)) {
    camera_.fit(frame.opening.value_or(frame.levels[0]));
  } else if (camera_.is_moving()) {
    camera_.advance(cursor.zoom_seconds() > 0 ? seconds_left_ - cursor.zoom_seconds() : seconds_left_ + 1);
  } else if (was_whole) {
    camera_.fit(frame.levels[0]);
  } else if (const WorldPoint own = frame.levels.back().center(); has_moved) {
    if (!frame.viewport.contains(camera_.to_screen(own))) centre_on(own);
    is_untouched_ = false;
  }
  seconds_left_ = cursor.zoom_seconds();

  const WorldRect before = camera_.visible();
  const bool is_clicked = control_.steer(camera_, mouse).has_value();
  if (camera_.visible().x != before.x || camera_.visible().y != before.y || camera_.visible().w != before.w ||
      is_clicked) {
    is_untouched_ = false;
    held_level_.reset();
  }
  note_level(frame.levels);
  Point own = camera_.to_screen(frame.levels.back().center());
  // A picture without height zooms sideways only.
  if (frame.levels.front().h == 0) own.y = frame.viewport.center().y;
  is_on_selection_ = !is_untouched_ && frame.viewport.contains(own);
  return is_clicked;
}

void MapZoom::centre_on(WorldPoint point) {
  const Point at = camera_.to_screen(point);
  camera_.pan({camera_.viewport().center().x - at.x, camera_.viewport().center().y - at.y});
  is_untouched_ = false;
  held_level_.reset();
}

void MapZoom::follow_request(const ZoomFrame& frame, const MapCursor& cursor) {
  if (is_untouched_) camera_.fit(frame.opening.value_or(frame.levels[0]));
  zooms_ = cursor.zooms();
  held_level_ = cursor.zoom().level;
  is_untouched_ = false;
  if (cursor.zoom().level) return;
  const bool goes_in = cursor.zoom().levels > 0;
  // A second key before the first has landed goes a level further.
  const double from = camera_.final_scale();
  WorldRect target = goes_in ? frame.levels.back() : frame.levels.front();
  for (std::size_t i = 0; i < frame.levels.size(); ++i) {
    const WorldRect level = frame.levels[goes_in ? frame.levels.size() - 1 - i : i];
    const double closer = scale_of(level) / from;
    if (goes_in ? closer > kLeastZoomStep : closer < 1 / kLeastZoomStep) target = level;
  }
  seconds_left_ = cursor.zoom_seconds();
  camera_.move_to(target, seconds_left_);
}

void MapZoom::note_level(const ZoomLevels& levels) {
  level_ = 0;
  for (std::size_t outer = 0; outer + 1 < levels.size(); ++outer) {
    const double from = scale_of(levels[outer]);
    const double to = scale_of(levels[outer + 1]);
    if (camera_.scale() > from * 1.001 && to > from)
      level_ = static_cast<double>(outer) + std::min(1.0, std::log(camera_.scale() / from) / std::log(to / from));
  }
}

}  // namespace wg::viz
