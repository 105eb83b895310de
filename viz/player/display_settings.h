// What a presenter has chosen for every screen.
#pragma once

#include "viz/model/panels/drawer_state.h"

namespace wg::viz {

struct DisplaySettings {
  bool is_large = false;
  bool is_light = false;
  /// Reduced motion.
  bool is_calm = false;
  DrawerState drawer;
  /// Whether the user has yet to be told where to begin.
  bool is_first_start = false;
  /// The picture without the panels around it. It is not remembered.
  bool is_alone = false;

  bool operator==(const DisplaySettings&) const = default;
};

}  // namespace wg::viz
