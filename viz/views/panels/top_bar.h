// The strip across the top: the program, where it runs, the selection, and the views.
#pragma once

#include "viz/views/frame.h"

namespace wg::viz {

class Drawer;
class ViewList;

enum class Dialog { None, Open, Keys, Lessons, ExportPage };

class TopBar {
 public:
  /// Call it last, since its menu lies over the rest. Returns the dialog that the user asked for.
  /// `has_lesson` is whether one waits to be gone back to.
  [[nodiscard]] Dialog draw(const Frame& frame, Rect area, const ViewList& views, Drawer& drawer, bool has_lesson);
  [[nodiscard]] bool shows_menu() const { return shows_menu_; }
  /// Any key closes the menu. Returns whether that is all that the key means.
  [[nodiscard]] bool follow_keys();

 private:
  bool shows_menu_ = false;
};

/// Cuts "Live on", "Simulated" or "Recording", with the GPU's name, off the left of `row`.
void draw_badge(Canvas& canvas, Rect& row, const Recording& recording, bool live);

}  // namespace wg::viz
