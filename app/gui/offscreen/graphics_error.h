// How windows and pictures fail for want of graphics.
#pragma once

#include <stdexcept>

namespace wg::app {

/// There is no display or no OpenGL 3.3, or the display has gone. The message says which, and what to do.
struct GraphicsError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace wg::app
