// Tells a window system when to draw, so that nothing is drawn while nothing changes.
#pragma once

#include <algorithm>

namespace wg::viz {

class FramePacer {
 public:
  /// For input, a new size, or news from a job.
  void wake() { frames_left_ = kSettleFrames; }
  /// Counts the frame if one is due. If not, none is until wake().
  [[nodiscard]] bool take_frame(bool is_animating);

  /// What to tell a tick has passed. A stall, or a sleep, must not make the animation jump.
  [[nodiscard]] static double step_for(double elapsed_seconds) { return std::min(elapsed_seconds, kMaxStepSeconds); }

 private:
  /// After input, ImGui and the panels need a few frames to settle.
  static constexpr int kSettleFrames = 3;
  static constexpr double kMaxStepSeconds = 0.25;

  int frames_left_ = kSettleFrames;
};

}  // namespace wg::viz
