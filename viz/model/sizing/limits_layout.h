// Where the limits that a shape breaks are drawn.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "viz/model/geometry.h"
#include "viz/model/sizes.h"
#include "viz/model/sizing/sizing.h"

namespace wg::viz {

struct LimitsLayout {
  struct Limit {
    const BrokenLimit* limit = nullptr;
    Rect title;
    Rect bar;
    float split = 0;  ///< Where along the bar the limit lies.
    Rect words;
    std::string sentence;
  };
  /// A block that reaches from one SM into the next.
  struct Overhang {
    std::array<Rect, 2> sms;
    Rect block;
    Rect words;
  };

  std::vector<Limit> limits;         ///< The first few.
  std::optional<Overhang> overhang;  ///< Unless it is the grid that is too large.

  /// There must be a broken limit.
  [[nodiscard]] static LimitsLayout of(std::span<const BrokenLimit> broken, Rect area, const ScreenMetrics& metrics);
};

}  // namespace wg::viz
