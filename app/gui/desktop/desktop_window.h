// The window on the desktop, under X11 or Wayland, with its OpenGL context.
#pragma once

#include <memory>
#include <optional>

#include "app/gui/desktop/wayland_link.h"

namespace wg::app {

/// Every member throws GraphicsError if there is no display, or it has gone.
class DesktopWindow {
 public:
  /// A window for a check is shown only where a hidden one would prove nothing.
  enum class Purpose { Use, Check };

  /// It is maximised, and its context is current.
  explicit DesktopWindow(Purpose purpose);

  [[nodiscard]] GLFWwindow* handle() const { return window_.get(); }
  /// Whether the user has asked to close it since the last call.
  [[nodiscard]] bool take_close_request();
  /// Shows what was drawn.
  void present();
  /// Onto the whole of the monitor that it is on, and back. Call it between present() and the next drawing.
  void set_full_screen(bool is_on);

 private:
  struct Library {
    Library();
    Library(const Library&) = delete;
    Library& operator=(const Library&) = delete;
    ~Library();
  };

  /// Both only under Wayland.
  void set_maximised(bool is_on);
  void present_blank();

  Library library_;
  std::unique_ptr<GLFWwindow, void (*)(GLFWwindow*)> window_;
  std::optional<WaylandLink> wayland_;
  bool is_full_screen_ = false;
  bool maximises_again_ = false;
  /// Where it was before.
  int x_ = 0;
  int y_ = 0;
  int width_ = 0;
  int height_ = 0;
};

}  // namespace wg::app
