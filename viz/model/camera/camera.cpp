#include "viz/model/camera/camera.h"

#include <algorithm>
#include <cmath>

namespace wg::viz {
namespace {

/// In the screen's units. A float of this size is still exact to a sixteenth of one.
constexpr double kReach = 1 << 20;
/// Scales closer than this share make a move a plain pan.
constexpr double kSameScale = 1e-6;

/// A point or a line will do.
bool is_target(WorldRect rect) { return std::isfinite(rect.right() + rect.bottom()) && rect.w >= 0 && rect.h >= 0; }

/// The nearest middle for a view of length `seen` onto the stretch of `length` from `start`.
double allowed_middle(double middle, double seen, double start, double length) {
  const double slack = std::max(0.0, (length - seen) / 2);
  return std::clamp(middle, start + length / 2 - slack, start + length / 2 + slack);
}

}  // namespace

Camera::Camera(Rect viewport, const CameraLimits& limits) : viewport_(viewport), limits_(limits) {
  take(limits.world ? Aim{limits.world->center(), fitting_scale(*limits.world)} : aim());
}

Camera::Camera(Rect viewport, WorldPoint corner, double scale) : viewport_(viewport), corner_(corner), scale_(scale) {}

WorldRect Camera::visible() const { return {corner_.x, corner_.y, viewport_.w / scale_, viewport_.h / scale_}; }

WorldPoint Camera::to_world(Point point) const {
  return {corner_.x + (double{point.x} - viewport_.x) / scale_, corner_.y + (double{point.y} - viewport_.y) / scale_};
}

Point Camera::to_screen(WorldPoint point) const {
  return {static_cast<float>(viewport_.x + (point.x - corner_.x) * scale_),
          static_cast<float>(viewport_.y + (point.y - corner_.y) * scale_)};
}

Rect Camera::to_screen(WorldRect rect) const {
  rect = within_reach(rect);
  const Point corner = to_screen(WorldPoint{rect.x, rect.y});
  return {corner.x, corner.y, static_cast<float>(rect.w * scale_), static_cast<float>(rect.h * scale_)};
}

WorldRect Camera::within_reach(WorldRect rect) const {
  const double reach = kReach / scale_;
  const auto across = [&](double x) { return std::clamp(x, corner_.x - reach, corner_.x + reach); };
  const auto down = [&](double y) { return std::clamp(y, corner_.y - reach, corner_.y + reach); };
  return {across(rect.x), down(rect.y), across(rect.right()) - across(rect.x), down(rect.bottom()) - down(rect.y)};
}

double Camera::fitting_scale(WorldRect rect) const {
  if (viewport_.empty()) return scale_;
  return std::min(rect.w > 0 ? viewport_.w / rect.w : limits_.max_scale,
                  rect.h > 0 ? viewport_.h / rect.h : limits_.max_scale);
}

double Camera::allowed_scale(double scale) const {
  const double least = std::max(limits_.min_scale, limits_.world ? fitting_scale(*limits_.world) : 0);
  return std::min(std::max(scale, least), limits_.max_scale);
}

Camera::Aim Camera::allowed(Aim wanted) const {
  const double scale = allowed_scale(wanted.scale);
  if (!limits_.world) return {wanted.center, scale};
  const WorldRect& world = *limits_.world;
  return {{allowed_middle(wanted.center.x, viewport_.w / scale, world.x, world.w),
           allowed_middle(wanted.center.y, viewport_.h / scale, world.y, world.h)},
          scale};
}

void Camera::take(Aim wanted) {
  const auto [center, scale] = allowed(wanted);
  scale_ = scale;
  corner_ = {center.x - viewport_.w / scale / 2, center.y - viewport_.h / scale / 2};
}

void Camera::set_viewport(Rect viewport) {
  if (viewport == viewport_ || viewport.empty()) return;
  const Aim before = aim();
  viewport_ = viewport;
  take(before);
}

void Camera::set_limits(const CameraLimits& limits) {
  limits_ = limits;
  take(aim());
}

void Camera::pan(Point by) {
  if (!std::isfinite(by.x + by.y)) return;
  move_.reset();
  const WorldPoint center = aim().center;
  take({{center.x - by.x / scale_, center.y - by.y / scale_}, scale_});
}

void Camera::zoom_about(Point point, double factor) {
  if (!std::isfinite(point.x + point.y + factor) || factor <= 0) return;
  move_.reset();
  const WorldPoint fixed = to_world(point);
  const WorldPoint center = aim().center;
  // The limit comes first, or turning the wheel on at full zoom would slide the picture.
  const double scale = allowed_scale(scale_ * factor);
  const double shrink = scale_ / scale;
  take({{fixed.x + (center.x - fixed.x) * shrink, fixed.y + (center.y - fixed.y) * shrink}, scale});
}

void Camera::fit(WorldRect target) {
  if (!is_target(target)) return;
  move_.reset();
  take({target.center(), fitting_scale(target)});
}

void Camera::move_to(WorldRect target, double seconds) {
  if (seconds > 0 && is_target(target)) {
    move_ = Move{aim(), target, seconds};
  } else {
    fit(target);
  }
}

void Camera::advance(double seconds) {
  if (!move_ || !std::isfinite(seconds) || seconds <= 0) return;
  move_->elapsed += seconds;
  const double time = move_->elapsed / move_->seconds;
  if (time >= 1) return fit(move_->target);
  const double eased = time * time * (3 - 2 * time);
  const Aim from = move_->from;
  const Aim to = allowed({move_->target.center(), fitting_scale(move_->target)});
  // The scale changes by equal factors, and the middle in step with the width that is seen. That is a zoom about one
  // fixed point, so a target that was in sight stays in sight, however deep it lies.
  const double ratio = to.scale / from.scale;
  const double scale = from.scale * std::pow(ratio, eased);
  const double part =
      std::abs(ratio - 1) < kSameScale ? eased : (1 / scale - 1 / from.scale) / (1 / to.scale - 1 / from.scale);
  take({{std::lerp(from.center.x, to.center.x, part), std::lerp(from.center.y, to.center.y, part)}, scale});
}

}  // namespace wg::viz
