// What a presenter has chosen for every screen.
#pragma once

namespace wg::viz {

struct DisplaySettings {
  bool is_large = false;
  bool is_light = false;
  /// Reduced motion.
  bool is_calm = false;

  bool operator==(const DisplaySettings&) const = default;
};

}  // namespace wg::viz
