// What GLFW does not tell under Wayland: whether the compositor is still there, and which monitor shows the window.
#pragma once

#include <memory>
#include <thread>

struct GLFWmonitor;
struct GLFWwindow;

namespace wg::app {

class WaylandLink {
 public:
  /// The window must outlive this.
  explicit WaylandLink(GLFWwindow* window);
  WaylandLink(const WaylandLink&) = delete;
  WaylandLink& operator=(const WaylandLink&) = delete;
  ~WaylandLink();

  /// Throws GraphicsError if the connection is known to be lost.
  void require_connection() const;
  /// The same, once the compositor has answered all that it was asked.
  void wait_for_answers() const;
  /// Call it before each frame is shown.
  void follow_size();
  /// The one under the middle of the window. Null until the compositor has said.
  [[nodiscard]] GLFWmonitor* monitor() const;

 private:
  struct Marker;

  GLFWwindow* window_;
  std::unique_ptr<Marker> marker_;
  std::jthread watchdog_;
};

}  // namespace wg::app
