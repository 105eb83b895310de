#include "app/gui/desktop/wayland_link.h"

#define GLFW_INCLUDE_NONE
#define GLFW_EXPOSE_NATIVE_WAYLAND
#include <GLFW/glfw3.h>
#include <GLFW/glfw3native.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <wayland-client.h>

#include <cerrno>
#include <span>
#include <system_error>
#include <vector>

#include "app/gui/desktop/display_loss.h"
#include "app/gui/desktop/wayland_objects.h"
#include "app/gui/gui.h"
#include "core/file/descriptor.h"

namespace wg::app {
namespace {

constexpr int kPixelBytes = 4;

/// The compositor's services that a marker needs.
struct Services {
  explicit Services(wl_display* display) {
    ask_for_services(display, [this](const WaylandOffer& offer) {
      offer.bind(compositor, wl_compositor_interface);
      offer.bind(subcompositor, wl_subcompositor_interface);
      offer.bind(shm, wl_shm_interface);
    });
  }

  Owned<wl_compositor> compositor{nullptr, wl_compositor_destroy};
  Owned<wl_subcompositor> subcompositor{nullptr, wl_subcompositor_destroy};
  Owned<wl_shm> shm{nullptr, wl_shm_destroy};
};

[[noreturn]] void report_loss(int error) {
  throw GraphicsError(fmt::format("{} ({}).", kDisplayLost, std::generic_category().message(error)));
}

}  // namespace

/// Wayland hides a window's position, but tells each surface which monitors it is on. GLFW keeps that news of its own
/// surface to itself, so one transparent pixel in the middle of the window asks again.
struct WaylandLink::Marker {
  explicit Marker(wl_surface* parent) : services(glfwGetWaylandDisplay()) {
    const Descriptor zeros(memfd_create("warpglass-pixel", MFD_CLOEXEC));
    if (!services.compositor || !services.subcompositor || !services.shm || ftruncate(zeros.get(), kPixelBytes) != 0)
      return;
    const Owned<wl_shm_pool> pool(wl_shm_create_pool(services.shm.get(), zeros.get(), kPixelBytes),
                                  wl_shm_pool_destroy);
    pixel.reset(wl_shm_pool_create_buffer(pool.get(), 0, 1, 1, kPixelBytes, WL_SHM_FORMAT_ARGB8888));
    static constexpr wl_surface_listener kListener{
        .enter = [](void* data, wl_surface*,
                    wl_output* output) { static_cast<Marker*>(data)->outputs.push_back(output); },
        .leave = [](void* data, wl_surface*,
                    wl_output* output) { std::erase(static_cast<Marker*>(data)->outputs, output); }};
    surface.reset(wl_compositor_create_surface(services.compositor.get()));
    wl_surface_add_listener(surface.get(), &kListener, this);
    role.reset(wl_subcompositor_get_subsurface(services.subcompositor.get(), surface.get(), parent));
    const Owned<wl_region> nowhere(wl_compositor_create_region(services.compositor.get()), wl_region_destroy);
    wl_surface_set_input_region(surface.get(), nowhere.get());
    wl_surface_attach(surface.get(), pixel.get(), 0, 0);
    wl_surface_commit(surface.get());
  }

  Services services;
  Owned<wl_buffer> pixel{nullptr, wl_buffer_destroy};
  Owned<wl_surface> surface{nullptr, wl_surface_destroy};
  /// Null if the compositor lacks a service.
  Owned<wl_subsurface> role{nullptr, wl_subsurface_destroy};
  std::vector<wl_output*> outputs;
};

WaylandLink::WaylandLink(GLFWwindow* window)
    : window_(window),
      marker_(std::make_unique<Marker>(glfwGetWaylandWindow(window))),
      watchdog_(end_on_hang_up(wl_display_get_fd(glfwGetWaylandDisplay()))) {}

WaylandLink::~WaylandLink() = default;

void WaylandLink::require_connection() const {
  if (const int error = wl_display_get_error(glfwGetWaylandDisplay())) report_loss(error);
}

void WaylandLink::wait_for_answers() const {
  // A compositor may work a new size out only after it has confirmed the first round.
  for (int round = 0; round < 2; ++round) {
    if (wl_display_roundtrip(glfwGetWaylandDisplay()) < 0) report_loss(errno);
  }
}

void WaylandLink::follow_size() {
  int width = 0;
  int height = 0;
  glfwGetWindowSize(window_, &width, &height);
  if (marker_->role) wl_subsurface_set_position(marker_->role.get(), width / 2, height / 2);
}

GLFWmonitor* WaylandLink::monitor() const {
  int count = 0;
  GLFWmonitor** monitors = glfwGetMonitors(&count);
  for (GLFWmonitor* monitor : std::span(monitors, count)) {
    if (std::ranges::count(marker_->outputs, glfwGetWaylandMonitor(monitor)) > 0) return monitor;
  }
  return nullptr;
}

}  // namespace wg::app
