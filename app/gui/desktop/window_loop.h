// Feeds a window's input to ImGui, and calls back whenever a frame is due. It knows nothing of what is drawn.
#pragma once

#include <atomic>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "app/gui/desktop/desktop_window.h"
#include "app/gui/desktop/pinch.h"

namespace wg::app {

/// What has happened since the last frame, besides the mouse and the keys.
struct WindowInput {
  double seconds = 0;
  bool wants_close = false;
  std::vector<std::filesystem::path> dropped;
  /// How far two fingers on a touchpad have spread, as a factor.
  float pinch = 1;
};

/// What the window is to be like after a frame.
struct WindowState {
  std::string title;
  bool is_animating = false;
  bool is_full_screen = false;
  bool is_closed = false;
};

class WindowLoop {
 public:
  /// The window, and a Canvas, must outlive it.
  explicit WindowLoop(DesktopWindow& window);
  WindowLoop(const WindowLoop&) = delete;
  WindowLoop& operator=(const WindowLoop&) = delete;
  ~WindowLoop();

  /// Asks for a frame. Any thread may call it.
  void wake();
  /// Until `redraw` says that the window is closed. Throws GraphicsError.
  void run(const std::function<WindowState(WindowInput)>& redraw);

 private:
  DesktopWindow* window_;
  std::vector<std::filesystem::path> dropped_;
  std::atomic<bool> is_woken_ = false;
  PinchGauge pinch_;
  std::unique_ptr<PinchListener> pinches_;
};

}  // namespace wg::app
