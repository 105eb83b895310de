#include "app/gui/desktop/window_loop.h"

#include <glad/glad.h>
// After glad, which must be the first OpenGL header.
#include <GLFW/glfw3.h>
#include <imgui.h>
#include <imgui_impl_glfw.h>

#include <chrono>
#include <thread>
#include <utility>

#include "viz/player/frame_pacer.h"

namespace wg::app {
namespace {

/// Holds the frame rate down where the driver does not wait for the display.
constexpr std::chrono::microseconds kMinFrameTime{1'000'000 / 60};

}  // namespace

WindowLoop::WindowLoop(DesktopWindow& window) : window_(&window) {
  ImGui_ImplGlfw_InitForOpenGL(window.handle(), true);
  pinches_ = glfwGetPlatform() == GLFW_PLATFORM_WAYLAND
                 ? listen_to_wayland_pinches(pinch_)
                 : listen_to_x11_pinches(window.handle(), pinch_, [this] { wake(); });
  glfwSetWindowUserPointer(window.handle(), this);
  glfwSetDropCallback(window.handle(), [](GLFWwindow* target, int count, const char** paths) {
    static_cast<WindowLoop*>(glfwGetWindowUserPointer(target))->dropped_.assign(paths, paths + count);
  });
}

WindowLoop::~WindowLoop() {
  glfwSetDropCallback(window_->handle(), nullptr);
  ImGui_ImplGlfw_Shutdown();
}

void WindowLoop::wake() {
  // One wake-up at a time: Wayland answers each, and drops a program that lets a few hundred answers pile up.
  if (!is_woken_.exchange(true)) glfwPostEmptyEvent();
}

void WindowLoop::run(const std::function<WindowState(WindowInput)>& redraw) {
  viz::FramePacer pacer;
  WindowState state;
  auto last_frame = std::chrono::steady_clock::now();
  while (!state.is_closed) {
    const bool is_seen = glfwGetWindowAttrib(window_->handle(), GLFW_ICONIFIED) == GLFW_FALSE;
    if (pacer.take_frame(is_woken_ || (state.is_animating && is_seen))) {
      std::this_thread::sleep_until(last_frame + kMinFrameTime);
      glfwPollEvents();
    } else {
      glfwWaitEvents();
      pacer.wake();
    }
    // Only now: polling takes the wake-up's event away, and news that came with the last frame due needs more frames.
    if (is_woken_.exchange(false)) pacer.wake();
    const bool wants_close = window_->take_close_request();
    const auto now = std::chrono::steady_clock::now();
    const std::chrono::duration<double> elapsed = now - std::exchange(last_frame, now);
    ImGui_ImplGlfw_NewFrame();
    const WindowState before = std::exchange(state, redraw({viz::FramePacer::step_for(elapsed.count()), wants_close,
                                                            std::exchange(dropped_, {}), pinch_.take()}));
    window_->present();
    window_->set_full_screen(state.is_full_screen);
    if (state.title != before.title) glfwSetWindowTitle(window_->handle(), state.title.c_str());
  }
}

}  // namespace wg::app
