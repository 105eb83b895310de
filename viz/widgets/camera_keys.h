// The keys that drive a camera.
#pragma once

#include "viz/model/camera/camera_control.h"

namespace wg::viz {

/// The arrows pan, + (or =) and − zoom, and Home shows everything. Call it only while the picture has the keys.
[[nodiscard]] CameraKeys pressed_camera_keys();

}  // namespace wg::viz
