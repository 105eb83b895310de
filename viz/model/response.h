// A picture is drawn in three steps, which docs/internals/drawing.md describes:
//   1. `XLayout::of(model, area, …)` says where everything goes. It is plain data, in viz/model.
//   2. `paint(frame, layout)` draws that, in viz/views. It reads no input and asks for nothing.
//   3. `respond(layout, model, mouse)` finds what is under the mouse, and returns a Response. It is beside the layout.
#pragma once

#include <string>
#include <vector>

#include "viz/model/mouse.h"
#include "viz/model/navigation/actions.h"

namespace wg::viz {

struct Response {
  std::string tooltip;  ///< Empty for none.
  std::vector<Action> actions;

  /// With a tooltip, and an action if `is_asked`.
  [[nodiscard]] static Response of(std::string tooltip, bool is_asked, const Action& action);
};

}  // namespace wg::viz
