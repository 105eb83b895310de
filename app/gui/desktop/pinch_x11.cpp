#include <poll.h>
#include <sys/eventfd.h>

#include <array>
#include <stop_token>
#include <thread>
#include <utility>

#include "app/gui/desktop/pinch.h"
#include "core/file/descriptor.h"
// Last, since Xlib defines common words as macros.
#define GLFW_INCLUDE_NONE
#define GLFW_EXPOSE_NATIVE_X11
#include <GLFW/glfw3.h>
#include <GLFW/glfw3native.h>
#include <X11/extensions/XInput2.h>

namespace wg::app {
namespace {

/// GLFW has told the server that its connection speaks an XInput without gestures, so these need one of their own.
class X11Pinches final : public PinchListener {
 public:
  X11Pinches(GLFWwindow* window, PinchGauge& gauge, std::function<void()> wake)
      : gauge_(&gauge), wake_(std::move(wake)) {
    if (!display_ || !stopper_ || !has_gestures()) return;
    // The server must know of the window before another connection names it.
    XSync(glfwGetX11Display(), False);
    std::array<unsigned char, XIMaskLen(XI_LASTEVENT)> bits{};
    for (const int kind : {XI_GesturePinchBegin, XI_GesturePinchUpdate, XI_GesturePinchEnd})
      XISetMask(bits.data(), kind);
    XIEventMask mask{XIAllMasterDevices, static_cast<int>(bits.size()), bits.data()};
    XISelectEvents(display_.get(), glfwGetX11Window(window), &mask, 1);
    XSync(display_.get(), False);
    reader_ = std::jthread([this](const std::stop_token& stop) { read_until(stop); });
  }

 private:
  [[nodiscard]] bool has_gestures() {
    constexpr std::pair kFirstWithGestures{2, 4};
    int first_event = 0;
    int first_error = 0;
    auto version = kFirstWithGestures;
    return XQueryExtension(display_.get(), "XInputExtension", &extension_, &first_event, &first_error) == True &&
           XIQueryVersion(display_.get(), &version.first, &version.second) == Success && version >= kFirstWithGestures;
  }

  void read_until(const std::stop_token& stop) {
    const std::stop_callback interrupt(stop, [this] { eventfd_write(stopper_.get(), 1); });
    while (!stop.stop_requested()) {
      while (XPending(display_.get()) > 0) read_event();
      std::array<pollfd, 2> watched{{{ConnectionNumber(display_.get()), POLLIN, 0}, {stopper_.get(), POLLIN, 0}}};
      poll(watched.data(), watched.size(), -1);
    }
  }

  void read_event() {
    XEvent event;
    XNextEvent(display_.get(), &event);
    XGenericEventCookie& cookie = event.xcookie;
    if (cookie.type != GenericEvent || cookie.extension != extension_ ||
        XGetEventData(display_.get(), &cookie) == False)
      return;
    if (cookie.evtype == XI_GesturePinchBegin) gauge_->begin();
    if (cookie.evtype == XI_GesturePinchUpdate)
      gauge_->update(static_cast<const XIGesturePinchEvent*>(cookie.data)->scale);
    XFreeEventData(display_.get(), &cookie);
    wake_();
  }

  PinchGauge* gauge_;
  std::function<void()> wake_;
  std::unique_ptr<Display, int (*)(Display*)> display_{XOpenDisplay(nullptr), XCloseDisplay};
  Descriptor stopper_{eventfd(0, EFD_CLOEXEC)};
  int extension_ = 0;
  std::jthread reader_;
};

}  // namespace

std::unique_ptr<PinchListener> listen_to_x11_pinches(GLFWwindow* window, PinchGauge& gauge,
                                                     std::function<void()> wake) {
  return std::make_unique<X11Pinches>(window, gauge, std::move(wake));
}

}  // namespace wg::app
