#include "viz/widgets/camera_keys.h"

#include "viz/widgets/keyboard.h"

namespace wg::viz {

CameraKeys pressed_camera_keys() {
  const auto step = [](bool forth, bool back) { return (forth ? 1 : 0) - (back ? 1 : 0); };
  return {.right = step(pressed_key(ImGuiKey_RightArrow, true), pressed_key(ImGuiKey_LeftArrow, true)),
          .down = step(pressed_key(ImGuiKey_DownArrow, true), pressed_key(ImGuiKey_UpArrow, true)),
          .closer = step(typed_any("+=", true), typed_any("-", true)),
          .shows_all = pressed_once(ImGuiKey_Home)};
}

}  // namespace wg::viz
