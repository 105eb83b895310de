#include "app/gui/desktop/pinch.h"

#define GLFW_INCLUDE_NONE
#define GLFW_EXPOSE_NATIVE_WAYLAND
#include <GLFW/glfw3.h>
#include <GLFW/glfw3native.h>
#include <pointer_gestures.h>
#include <wayland-client.h>

#include <cstdint>
// The tables that the header declares. They are C, and the project is built with no C compiler.
#include <pointer_gestures.inc>

#include "app/gui/desktop/wayland_objects.h"

namespace wg::app {
namespace {

class WaylandPinches final : public PinchListener {
 public:
  explicit WaylandPinches(PinchGauge& gauge) : gauge_(&gauge) {
    ask_for_services(glfwGetWaylandDisplay(), [this](const WaylandOffer& offer) {
      offer.bind(gestures_, zwp_pointer_gestures_v1_interface);
      offer.bind(seat_, wl_seat_interface);
    });
    static constexpr wl_seat_listener kListener{.capabilities = follow_devices,
                                                .name = [](void*, wl_seat*, const char*) {}};
    if (gestures_ && seat_) wl_seat_add_listener(seat_.get(), &kListener, this);
  }

 private:
  /// To ask for the pointer of a seat that has none is an error, which ends the connection.
  static void follow_devices(void* data, wl_seat* seat, std::uint32_t devices) {
    WaylandPinches& self = *static_cast<WaylandPinches*>(data);
    self.pinch_.reset();
    self.pointer_.reset();
    if ((devices & WL_SEAT_CAPABILITY_POINTER) == 0) return;
    using Pinch = zwp_pointer_gesture_pinch_v1;
    static constexpr zwp_pointer_gesture_pinch_v1_listener kListener{
        .begin = [](void* gauge, Pinch*, std::uint32_t, std::uint32_t, wl_surface*,
                    std::uint32_t) { static_cast<PinchGauge*>(gauge)->begin(); },
        .update = [](void* gauge, Pinch*, std::uint32_t, wl_fixed_t, wl_fixed_t, wl_fixed_t scale,
                     wl_fixed_t) { static_cast<PinchGauge*>(gauge)->update(wl_fixed_to_double(scale)); },
        .end = [](void*, Pinch*, std::uint32_t, std::uint32_t, std::int32_t) {}};
    self.pointer_.reset(wl_seat_get_pointer(seat));
    self.pinch_.reset(zwp_pointer_gestures_v1_get_pinch_gesture(self.gestures_.get(), self.pointer_.get()));
    zwp_pointer_gesture_pinch_v1_add_listener(self.pinch_.get(), &kListener, self.gauge_);
  }

  PinchGauge* gauge_;
  Owned<zwp_pointer_gestures_v1> gestures_{nullptr, zwp_pointer_gestures_v1_destroy};
  Owned<wl_seat> seat_{nullptr, wl_seat_destroy};
  Owned<wl_pointer> pointer_{nullptr, wl_pointer_destroy};
  Owned<zwp_pointer_gesture_pinch_v1> pinch_{nullptr, zwp_pointer_gesture_pinch_v1_destroy};
};

}  // namespace

std::unique_ptr<PinchListener> listen_to_wayland_pinches(PinchGauge& gauge) {
  return std::make_unique<WaylandPinches>(gauge);
}

}  // namespace wg::app
