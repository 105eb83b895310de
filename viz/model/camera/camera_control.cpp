#include "viz/model/camera/camera_control.h"

#include <cmath>
#include <utility>

namespace wg::viz {
namespace {

constexpr double kZoomPerNotch = 1.25;
/// A hand that clicks moves less than this.
constexpr float kLeastDrag = 6;

}  // namespace

std::optional<WorldPoint> CameraControl::follow_button(Camera& camera, const Mouse& mouse) {
  const Pointer pointer = mouse.over(camera.viewport());
  if (!pointer.dragging) {
    const std::optional<Point> grip = std::exchange(grip_, std::nullopt);
    const bool has_dragged = std::exchange(is_dragging_, false);
    return grip && !has_dragged && pointer.hovered ? std::optional(camera.to_world(*grip)) : std::nullopt;
  }
  if (pointer.grabbed) grip_ = pointer.position;
  if (!grip_) return std::nullopt;
  const Point moved{pointer.position.x - grip_->x, pointer.position.y - grip_->y};
  is_dragging_ = is_dragging_ || mouse.pinch != 1 || std::hypot(moved.x, moved.y) >= kLeastDrag;
  if (is_dragging_) {
    camera.pan(moved);
    grip_ = pointer.position;
  }
  return std::nullopt;
}

std::optional<WorldPoint> CameraControl::steer(Camera& camera, const Mouse& mouse) {
  const Rect viewport = camera.viewport();
  const std::optional<WorldPoint> click = follow_button(camera, mouse);
  if (const Pointer pointer = mouse.over(viewport); pointer.hovered && (pointer.wheel != 0 || mouse.pinch != 1))
    camera.zoom_about(pointer.position, std::pow(kZoomPerNotch, pointer.wheel) * mouse.pinch);
  return click;
}

}  // namespace wg::viz
