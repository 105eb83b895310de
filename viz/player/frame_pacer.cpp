#include "viz/player/frame_pacer.h"

#include <imgui.h>

namespace wg::viz {
namespace {

/// ImGui hands out a burst of clicks or keys one frame at a time, and repeats a held key by counting frames.
bool input_in_progress() {
  for (int key = ImGuiKey_NamedKey_BEGIN; key < ImGuiKey_NamedKey_END; ++key) {
    if (ImGui::IsKeyDown(static_cast<ImGuiKey>(key))) return true;
  }
  return !ImGui::GetIO().InputQueueCharacters.empty();
}

}  // namespace

bool FramePacer::take_frame(bool is_animating) {
  if (is_animating || input_in_progress()) wake();
  if (frames_left_ == 0) return false;
  --frames_left_;
  return true;
}

}  // namespace wg::viz
