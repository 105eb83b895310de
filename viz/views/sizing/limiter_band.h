// What limits the blocks on an SM, as a colour, a letter and a band under a curve.
#pragma once

#include <span>

#include "core/explain/comparison.h"
#include "viz/widgets/controls.h"

namespace wg::viz {

/// The first of those that limit; empty where no block fits.
[[nodiscard]] inline std::optional<Resource> limiter_of(const Occupancy& occupancy) {
  if (occupancy.limited_by.empty() || occupancy.limited_by.front() > Resource::MAX) return std::nullopt;
  return occupancy.limited_by.front();
}

[[nodiscard]] inline Color resource_color(const Theme& theme, Resource resource) {
  return std::array{theme.control, theme.literal, theme.shared, theme.keyword}[static_cast<std::size_t>(resource)];
}

[[nodiscard]] inline std::string_view resource_letter(Resource resource) {
  return std::string_view("WRSB").substr(static_cast<std::size_t>(resource), 1);
}

/// The limiters take equal parts of the band. Each run of one is named as fully as there is room for.
inline void draw_limiter_band(Canvas& canvas, Rect band, std::span<const std::optional<Resource>> limiters) {
  for (std::size_t first = 0, end = 0; first < limiters.size(); first = end) {
    while (end < limiters.size() && limiters[end] == limiters[first]) ++end;
    if (!limiters[first]) continue;
    const Rect run = band.span(fraction(first, limiters.size()), fraction(end, limiters.size()));
    canvas.fill(run, resource_color(canvas.theme(), *limiters[first]), size::kCellRadius);
    const std::string name(resource_name(*limiters[first]));
    for (const std::string& label : {"limited by " + name, name, std::string(resource_letter(*limiters[first]))}) {
      if (canvas.text_width(label, font::kSmall) > run.w) continue;
      canvas.text(run, label, font::kSmall, canvas.theme().on_color, Align::Center);
      break;
    }
  }
}

}  // namespace wg::viz
