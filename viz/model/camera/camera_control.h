// Drives a camera by the wheel, a drag and a pinch.
#pragma once

#include <optional>

#include "viz/model/camera/camera.h"
#include "viz/model/mouse.h"

namespace wg::viz {

class CameraControl {
 public:
  /// Call it once a frame, before the layout, with the mouse in the units of the camera's viewport. The wheel and a
  /// pinch zoom about the mouse. Returns where the button was let go without having
  /// dragged: in a picture that pans, that is the click, since a press may yet become a drag.
  std::optional<WorldPoint> steer(Camera& camera, const Mouse& mouse);

  [[nodiscard]] bool is_dragging() const { return is_dragging_; }

 private:
  std::optional<WorldPoint> follow_button(Camera& camera, const Mouse& mouse);

  /// While the button is held: where the mouse was when the picture last followed it.
  std::optional<Point> grip_;
  bool is_dragging_ = false;
};

}  // namespace wg::viz
