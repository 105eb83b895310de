// Owns Wayland's objects, and gets those that the compositor offers.
#pragma once

#include <wayland-client.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>

namespace wg::app {

template <typename Object>
using Owned = std::unique_ptr<Object, void (*)(Object*)>;

struct WaylandOffer {
  wl_registry* registry;
  std::uint32_t id;
  std::string_view name;

  /// Takes it, in its first version, if it is the first of that kind.
  template <typename Object>
  void bind(Owned<Object>& service, const wl_interface& kind) const {
    if (name == kind.name && !service) service.reset(static_cast<Object*>(wl_registry_bind(registry, id, &kind, 1)));
  }
};

/// Calls `consider` for each service. The events of what it binds come only after this returns.
inline void ask_for_services(wl_display* display, std::function<void(const WaylandOffer&)> consider) {
  static constexpr wl_registry_listener kListener{
      .global = [](void* data, wl_registry* registry, std::uint32_t id, const char* name,
                   std::uint32_t) { (*static_cast<decltype(consider)*>(data))({registry, id, name}); },
      .global_remove = [](void*, wl_registry*, std::uint32_t) {}};
  const Owned<wl_registry> registry(wl_display_get_registry(display), wl_registry_destroy);
  wl_registry_add_listener(registry.get(), &kListener, &consider);
  wl_display_roundtrip(display);
}

}  // namespace wg::app
