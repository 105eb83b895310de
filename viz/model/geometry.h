// Points and rectangles in design units. The window is always at least 1920 × 1080 of them, whatever its pixels.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "core/analysis/divide_up.h"
#include "core/analysis/floor_divide.h"

namespace wg::viz {

struct Point {
  float x = 0;
  float y = 0;
};

struct Rect {
  float x = 0;
  float y = 0;
  float w = 0;
  float h = 0;

  bool operator==(const Rect&) const = default;

  [[nodiscard]] constexpr float right() const { return x + w; }
  [[nodiscard]] constexpr float bottom() const { return y + h; }
  [[nodiscard]] constexpr Point center() const { return {x + w / 2, y + h / 2}; }
  [[nodiscard]] constexpr Point top_center() const { return {x + w / 2, y}; }
  [[nodiscard]] constexpr Point bottom_center() const { return {x + w / 2, y + h}; }
  [[nodiscard]] constexpr bool empty() const { return w <= 0 || h <= 0; }
  [[nodiscard]] constexpr bool contains(Point p) const { return p.x >= x && p.x < x + w && p.y >= y && p.y < y + h; }

  [[nodiscard]] constexpr Rect inset(float dx, float dy) const { return {x + dx, y + dy, w - 2 * dx, h - 2 * dy}; }
  [[nodiscard]] constexpr Rect inset(float d) const { return inset(d, d); }
  [[nodiscard]] constexpr Rect centered(float width, float height) const {
    return inset((w - width) / 2, (h - height) / 2);
  }
  [[nodiscard]] constexpr Rect clipped_to(const Rect& other) const {
    const float left = std::max(x, other.x);
    const float top = std::max(y, other.y);
    return {left, top, std::min(right(), other.right()) - left, std::min(bottom(), other.bottom()) - top};
  }

  /// The part between two fractions of the width.
  [[nodiscard]] constexpr Rect span(float from, float to) const { return {x + w * from, y, w * (to - from), h}; }
  /// One of `count` equal columns or rows with `gap` between them.
  [[nodiscard]] constexpr Rect column(float index, float count, float gap = 0) const {
    const float pitch = (w + gap) / count;
    return {x + index * pitch, y, pitch - gap, h};
  }
  [[nodiscard]] constexpr Rect row(float index, float count, float gap = 0) const {
    const float pitch = (h + gap) / count;
    return {x, y + index * pitch, w, pitch - gap};
  }

  /// Each cut takes a strip off one side and returns it.
  constexpr Rect cut_top(float size) {
    y += size;
    h -= size;
    return {x, y - size, w, size};
  }
  constexpr Rect cut_bottom(float size) {
    h -= size;
    return {x, y + h, w, size};
  }
  constexpr Rect cut_left(float size) {
    x += size;
    w -= size;
    return {x - size, y, size, h};
  }
  constexpr Rect cut_right(float size) {
    w -= size;
    return {x + w, y, size, h};
  }
};

/// The first of `count` rectangles that holds the point. `rect_of(index)` gives each.
template <typename RectOf>
[[nodiscard]] std::optional<std::uint32_t> index_at(Point point, std::size_t count, RectOf rect_of) {
  for (std::uint32_t index = 0; index < count; ++index) {
    if (rect_of(index).contains(point)) return index;
  }
  return std::nullopt;
}

/// Equal cells side by side, such as a warp's lanes.
struct CellRow {
  Rect area;
  std::uint32_t count = 0;
  float gap = 0;
  std::uint32_t least_places = 0;  ///< Fewer cells than this leave room at the right, and do not get wider.

  [[nodiscard]] constexpr Rect cell(std::uint32_t index) const {
    return area.column(index, std::max(count, least_places), gap);
  }
  [[nodiscard]] std::optional<std::uint32_t> cell_at(Point point) const {
    return index_at(point, count, [this](std::uint32_t index) { return cell(index); });
  }
};

/// `part` over `whole`, within 0 to 1; 0 when the whole is empty.
template <typename Part, typename Whole>
[[nodiscard]] constexpr float fraction(Part part, Whole whole) {
  if (whole <= 0) return 0;
  return static_cast<float>(std::clamp(static_cast<double>(part) / static_cast<double>(whole), 0.0, 1.0));
}

}  // namespace wg::viz
