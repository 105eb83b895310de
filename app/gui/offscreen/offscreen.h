// An OpenGL context and a framebuffer that need no display. Only offscreen.cpp knows that EGL provides them.
#pragma once

#include <memory>
#include <string>

#include "app/gui/offscreen/graphics_error.h"
#include "app/slides/image.h"

namespace wg::app {

/// Current on the constructing thread while it lives.
class Offscreen {
 public:
  /// Throws GraphicsError.
  Offscreen(int width, int height);
  Offscreen(const Offscreen&) = delete;
  Offscreen& operator=(const Offscreen&) = delete;
  ~Offscreen();

  /// Tells ImGui the size and the time, as a window's backend would. Call it before each frame.
  void prepare_frame(double seconds) const;
  [[nodiscard]] Image read() const;

 private:
  struct Context;

  std::unique_ptr<Context> context_;
  int width_;
  int height_;
};

/// The renderer and version of the current context.
[[nodiscard]] std::string describe_current_graphics();

/// The same of one that is made for the purpose. Throws GraphicsError.
[[nodiscard]] std::string describe_offscreen_graphics();

/// Of the current framebuffer, made opaque.
[[nodiscard]] Image read_pixels(int width, int height);

}  // namespace wg::app
