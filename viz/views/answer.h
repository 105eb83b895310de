// Carries a picture's response to the mouse into the frame.
#pragma once

#include <utility>

#include "viz/model/response.h"
#include "viz/views/frame.h"

namespace wg::viz {

inline void answer(const Frame& frame, Response response) {
  if (!response.tooltip.empty()) frame.canvas.set_tooltip(std::move(response.tooltip));
  for (const Action& action : response.actions) frame.ask(action);
}

}  // namespace wg::viz
