// Where the small pictures go under the Arrays view's large one.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "viz/model/geometry.h"

namespace wg::viz {

struct OtherArraysLayout {
  static constexpr std::size_t kMost = 3;

  struct Box {
    std::size_t array = 0;
    Rect rect;
    Rect title;
    Rect cells;
  };

  std::vector<Box> boxes;

  /// For the first of `arrays`, less the `large` one.
  [[nodiscard]] static OtherArraysLayout of(std::vector<std::size_t> arrays, std::size_t large, Rect area);

  [[nodiscard]] std::optional<std::size_t> array_at(Point point) const;
};

}  // namespace wg::viz
