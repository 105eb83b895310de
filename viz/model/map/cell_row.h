// Equal things in a line that may reach far beyond the screen: a vector's cells, or a grid's threads.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "viz/model/geometry.h"

namespace wg::viz {

struct EndlessRow {
  /// The part that is seen.
  Rect rect;
  /// Where the first starts, and how far apart they are.
  double start = 0;
  double pitch = 1;
  std::int64_t count = 0;

  /// Edges that lie far outside are brought in, so that floats can hold them.
  [[nodiscard]] float x_of(double index) const {
    constexpr double kOutside = 4000;
    return static_cast<float>(std::clamp(start + index * pitch, rect.x - kOutside, rect.right() + kOutside));
  }
  [[nodiscard]] Rect span(double from, double to) const { return {x_of(from), rect.y, x_of(to) - x_of(from), rect.h}; }
  [[nodiscard]] Rect cell(std::int64_t index) const {
    return span(static_cast<double>(index), static_cast<double>(index) + 1);
  }
  /// It may be outside the count.
  [[nodiscard]] std::int64_t index_at(float x) const {
    return static_cast<std::int64_t>(std::floor((x - start) / pitch));
  }
  /// Those in sight.
  [[nodiscard]] std::int64_t first() const { return std::clamp<std::int64_t>(index_at(rect.x), 0, count); }
  [[nodiscard]] std::int64_t end() const {
    return std::clamp<std::int64_t>(index_at(rect.right() - 0.01F) + 1, 0, count);
  }
};

/// The least of 1, 2, 5, 10 and so on, or of the powers of two, that is at least `least`.
[[nodiscard]] inline std::int64_t round_step(double least, bool is_binary = false) {
  std::int64_t step = 1;
  for (int turn = 0; static_cast<double>(step) < least; ++turn)
    step = !is_binary && turn % 3 == 1 ? step / 2 * 5 : step * 2;
  return step;
}

}  // namespace wg::viz
