// Moves the cursor through a clip frame by frame, whatever the wall clock does.
#pragma once

#include "app/slides/clip.h"
#include "viz/model/navigation/navigator.h"

namespace wg::app {

class Playback {
 public:
  /// Of the navigator's present view. A view with no timeline is held still.
  Playback(const viz::Navigator& navigator, const Clip& clip, int frames_per_second);

  [[nodiscard]] bool is_over() const { return frame_ == frames_; }
  /// From 0 to 1.
  [[nodiscard]] float progress() const { return static_cast<float>(frame_) / static_cast<float>(frames_); }
  /// Puts the cursor where the next frame has it.
  void step(viz::Navigator& navigator);

 private:
  viz::FilmPace pace_;
  double zoom_;
  double frame_seconds_;
  int frames_ = 0;
  int frame_ = 0;
};

}  // namespace wg::app
