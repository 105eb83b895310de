// The part of a view's timeline that an animation shows, and the usual sizes.
#pragma once

namespace wg::app {

/// In pixels, at 16:9.
inline constexpr int kSlideWidth = 1920;
inline constexpr int kGifWidth = 1280;

struct Clip {
  /// As shares of the timeline, from 0 to 1.
  double from = 0;
  double to = 1;
  /// How long it plays. 0 for a length that suits the view.
  double seconds = 0;
  /// For the Map: the film zooms from the whole grid to this level of action::ZoomMap. 0 for one that plays.
  double zoom = 0;
};

}  // namespace wg::app
