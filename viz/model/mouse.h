// The mouse in one frame, as plain data, so that hit tests need no window.
#pragma once

#include <optional>

#include "viz/model/geometry.h"

namespace wg::viz {

/// The mouse, as one rectangle sees it.
struct Pointer {
  Point position;
  bool hovered = false;
  bool clicked = false;
  bool double_clicked = false;
  bool dragging = false;  ///< The button went down inside and is still held.
  float wheel = 0;
  bool grabbed = false;  ///< That has just begun.
};

struct Mouse {
  static constexpr Rect kEverywhere{-1e6, -1e6, 2e6, 2e6};

  std::optional<Point> position;  ///< Empty outside the window, and under a dialog.
  bool clicked = false;           ///< The button went down in this frame, or a finger ended a tap.
  bool double_clicked = false;
  std::optional<Point> held_from;  ///< Where the button went down, while it is held.
  float wheel = 0;                 ///< In notches, away from the user.
  float pinch = 1;                 ///< The factor by which two fingers around `position` spread in this frame.
  float swipe = 0;                 ///< How far a finger on the screen slid down in this frame.
  bool has_landed = false;         ///< It came down in this frame.
  Rect clip = kEverywhere;         ///< Nothing outside it can be pointed at.

  /// Whether a drag may begin in this frame.
  [[nodiscard]] bool grabs() const { return held_from && (clicked || has_landed); }

  /// The position, if it is within the clip.
  [[nodiscard]] std::optional<Point> point() const {
    return position && clip.contains(*position) ? position : std::nullopt;
  }

  [[nodiscard]] Pointer over(Rect rect) const {
    if (!position) return {};
    rect = rect.clipped_to(clip);
    const bool hovered = rect.contains(*position);
    return {.position = *position,
            .hovered = hovered,
            .clicked = hovered && clicked,
            .double_clicked = hovered && double_clicked,
            .dragging = held_from && rect.contains(*held_from),
            .wheel = hovered ? wheel : 0,
            .grabbed = hovered && grabs()};
  }
};

}  // namespace wg::viz
