#include "app/gui/desktop/desktop_window.h"

#include <glad/glad.h>
// After glad, which must be the first OpenGL header.
#include <GLFW/glfw3.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <span>
#include <utility>

#include "app/gui/desktop/display_loss.h"
#include "app/gui/gui.h"

namespace wg::app {
namespace {

constexpr int kMinWidth = 960;
constexpr int kMinHeight = 540;

bool is_wayland() { return glfwGetPlatform() == GLFW_PLATFORM_WAYLAND; }

std::string glfw_problem() {
  const char* description = nullptr;
  glfwGetError(&description);
  return description != nullptr ? description : "unknown reason";
}

GLFWwindow* create_window(bool visible) {
  int width = kMinWidth;
  int height = kMinHeight;
  if (GLFWmonitor* monitor = glfwGetPrimaryMonitor(); monitor != nullptr && !is_wayland())
    glfwGetMonitorWorkarea(monitor, nullptr, nullptr, &width, &height);
  glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
  glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
  glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
  glfwWindowHint(GLFW_OPENGL_FORWARD_COMPAT, GLFW_TRUE);
  glfwWindowHint(GLFW_DEPTH_BITS, 0);
  glfwWindowHint(GLFW_STENCIL_BITS, 0);
  glfwWindowHint(GLFW_MAXIMIZED, is_wayland() ? GLFW_FALSE : GLFW_TRUE);
  glfwWindowHint(GLFW_VISIBLE, visible ? GLFW_TRUE : GLFW_FALSE);
  // The desktop finds the window's entry, and so its icon, by this name.
  for (const int hint : {GLFW_X11_CLASS_NAME, GLFW_X11_INSTANCE_NAME, GLFW_WAYLAND_APP_ID})
    glfwWindowHintString(hint, "warpglass");
  GLFWwindow* window =
      glfwCreateWindow(std::max(width, kMinWidth), std::max(height, kMinHeight), "Warpglass", nullptr, nullptr);
  if (window != nullptr) return window;
  throw GraphicsError(
      fmt::format("the display offers no OpenGL 3.3 ({}); install your graphics driver or Mesa", glfw_problem()));
}

GLFWmonitor* monitor_at(int x, int y) {
  int count = 0;
  GLFWmonitor** monitors = glfwGetMonitors(&count);
  for (GLFWmonitor* monitor : std::span(monitors, count)) {
    int left = 0;
    int top = 0;
    glfwGetMonitorPos(monitor, &left, &top);
    const GLFWvidmode* mode = glfwGetVideoMode(monitor);
    if (mode != nullptr && x >= left && x < left + mode->width && y >= top && y < top + mode->height) return monitor;
  }
  return nullptr;
}

}  // namespace

DesktopWindow::Library::Library() {
  end_on_loss_of_x_server();
  // Probing for a Wayland session that does not exist makes its library print an error of its own.
  const char* wayland = std::getenv("WAYLAND_DISPLAY");
  if ((wayland == nullptr || *wayland == '\0') && glfwPlatformSupported(GLFW_PLATFORM_X11) == GLFW_TRUE) {
    glfwInitHint(GLFW_PLATFORM, GLFW_PLATFORM_X11);
  }
  if (glfwInit() == GLFW_TRUE) return;
  throw GraphicsError(
      "there is no display to open a window on; run this in a desktop session or over `ssh -X`, or use `report` and "
      "`render`, which need none");
}

DesktopWindow::Library::~Library() { glfwTerminate(); }

DesktopWindow::DesktopWindow(Purpose purpose)
    : window_(create_window(purpose == Purpose::Use || is_wayland()), glfwDestroyWindow) {
  glfwSetWindowSizeLimits(handle(), kMinWidth, kMinHeight, GLFW_DONT_CARE, GLFW_DONT_CARE);
  glfwMakeContextCurrent(handle());
  if (gladLoadGLLoader([](const char* name) { return reinterpret_cast<void*>(glfwGetProcAddress(name)); }) == 0) {
    throw GraphicsError("the OpenGL driver could not be loaded; install your graphics driver or Mesa");
  }
  // Wayland never tears, and there GLFW drops a frame that has waited too long. The next would keep that frame's size.
  glfwSwapInterval(is_wayland() ? 0 : 1);
  if (!is_wayland()) return;

  // Mesa has already made the first frame's buffer, and Weston disconnects a maximised window whose frame has another
  // size than it was given. So that buffer is used up first.
  wayland_.emplace(handle());
  present_blank();
  set_maximised(true);
  present_blank();
}

void DesktopWindow::set_maximised(bool is_on) {
  is_on ? glfwMaximizeWindow(handle()) : glfwRestoreWindow(handle());
  wayland_->wait_for_answers();
}

void DesktopWindow::present_blank() {
  glClearColor(0, 0, 0, 1);
  glClear(GL_COLOR_BUFFER_BIT);
  present();
  wayland_->wait_for_answers();
}

bool DesktopWindow::take_close_request() {
  if (wayland_) wayland_->require_connection();
  if (glfwWindowShouldClose(handle()) == GLFW_FALSE) return false;
  // GLFW reports a lost compositor as a request to close.
  if (wayland_) wayland_->wait_for_answers();
  glfwSetWindowShouldClose(handle(), GLFW_FALSE);
  return true;
}

void DesktopWindow::present() {
  if (wayland_) wayland_->follow_size();
  glfwSwapBuffers(handle());
  if (wayland_) wayland_->require_connection();
}

void DesktopWindow::set_full_screen(bool is_on) {
  if (std::exchange(is_full_screen_, is_on) == is_on) return;
  if (is_on) {
    // libdecor 0.1 forgets the title bar on the way from full screen to maximised, and Weston disconnects for that.
    maximises_again_ = wayland_ && glfwGetWindowAttrib(handle(), GLFW_MAXIMIZED) == GLFW_TRUE;
    GLFWmonitor* monitor = wayland_ ? wayland_->monitor() : nullptr;
    if (maximises_again_) set_maximised(false);
    if (!wayland_) glfwGetWindowPos(handle(), &x_, &y_);
    glfwGetWindowSize(handle(), &width_, &height_);
    if (!wayland_) monitor = monitor_at(x_ + width_ / 2, y_ + height_ / 2);
    if (monitor == nullptr) monitor = glfwGetPrimaryMonitor();
    const GLFWvidmode* mode = monitor != nullptr ? glfwGetVideoMode(monitor) : nullptr;
    if (mode == nullptr) return;
    // The projector keeps its picture while the lecturer works on the laptop's screen.
    glfwSetWindowAttrib(handle(), GLFW_AUTO_ICONIFY, GLFW_FALSE);
    glfwSetWindowMonitor(handle(), monitor, 0, 0, mode->width, mode->height, mode->refreshRate);
  } else {
    glfwSetWindowMonitor(handle(), nullptr, x_, y_, width_, height_, GLFW_DONT_CARE);
  }
  // The borders have changed at once, so the next frame must already have the new size.
  if (wayland_) wayland_->wait_for_answers();
  if (is_on || !maximises_again_) return;
  // New borders count towards the window's size only once they have been shown.
  present_blank();
  set_maximised(true);
}

}  // namespace wg::app
