// Pinches on a touchpad, which GLFW does not report.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <utility>

struct GLFWwindow;

namespace wg::app {

/// Both window systems give a pinch's scale since it began. This makes a factor for each frame of that, on any thread.
class PinchGauge {
 public:
  void begin() {
    const std::scoped_lock lock(mutex_);
    scale_ = 1;
  }
  void update(double scale) {
    const std::scoped_lock lock(mutex_);
    if (scale > 0) factor_ *= scale / std::exchange(scale_, scale);
  }
  /// How far the fingers have spread since the last call.
  [[nodiscard]] float take() {
    const std::scoped_lock lock(mutex_);
    return static_cast<float>(std::exchange(factor_, 1));
  }

 private:
  std::mutex mutex_;
  double scale_ = 1;
  double factor_ = 1;
};

/// Feeds a gauge while it lives. Where the window system has no gestures, it does nothing.
class PinchListener {
 public:
  PinchListener() = default;
  PinchListener(const PinchListener&) = delete;
  PinchListener& operator=(const PinchListener&) = delete;
  virtual ~PinchListener() = default;
};

/// Its events come in among GLFW's own.
[[nodiscard]] std::unique_ptr<PinchListener> listen_to_wayland_pinches(PinchGauge& gauge);
/// Needs XInput 2.4. `wake` is called on another thread.
[[nodiscard]] std::unique_ptr<PinchListener> listen_to_x11_pinches(GLFWwindow* window, PinchGauge& gauge,
                                                                   std::function<void()> wake);

}  // namespace wg::app
