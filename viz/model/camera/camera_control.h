// Drives a camera by the wheel, a drag, a pinch and keys.
#pragma once

#include <optional>

#include "viz/model/camera/camera.h"
#include "viz/model/mouse.h"

namespace wg::viz {

/// What the keys ask of a camera in one frame, in steps.
struct CameraKeys {
  int right = 0;
  int down = 0;
  int closer = 0;
  bool shows_all = false;
};

class CameraControl {
 public:
  /// Call it once a frame, before the layout, with the mouse in the units of the camera's viewport. The wheel and a
  /// pinch zoom about the mouse, and keys about the middle. Returns where the button was let go without having
  /// dragged: in a picture that pans, that is the click, since a press may yet become a drag.
  std::optional<WorldPoint> steer(Camera& camera, const Mouse& mouse, CameraKeys keys = {});

  [[nodiscard]] bool is_dragging() const { return is_dragging_; }

 private:
  std::optional<WorldPoint> follow_button(Camera& camera, const Mouse& mouse);

  /// While the button is held: where the mouse was when the picture last followed it.
  std::optional<Point> grip_;
  bool is_dragging_ = false;
};

}  // namespace wg::viz
