#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "core/analysis/costs/request_cost.h"
#include "core/speed/line_cache.h"
#include "viz/views/speed/speed_pictures.h"
#include "viz/widgets/controls.h"

namespace wg::viz {
namespace {

constexpr float kLargestLine = 72;
constexpr std::size_t kMostDrawnLines = 4096;

/// One square for each place. Those of the last `recent` visits are bright, and say what happened.
void paint_lines(const Frame& frame, Rect area, const CacheFilm& film, std::uint32_t CacheFilm::Visit::* place,
                 std::size_t places, std::size_t count) {
  Canvas& canvas = frame.canvas;
  const bool is_cache = place == &CacheFilm::Visit::slot;
  const auto columns = static_cast<std::size_t>(
      std::max(std::ceil(std::sqrt(static_cast<float>(places) * area.w / area.h)), std::floor(area.w / kLargestLine)));
  const float side = std::min(area.w / static_cast<float>(columns),
                              area.h / std::ceil(fraction(1, columns) * static_cast<float>(places)));
  const std::size_t recent = std::max<std::size_t>(1, std::min(places / 8, film.visits().size() / 16));
  const std::vector<std::optional<std::size_t>> latest = film.latest(place, places, count);
  for (std::size_t index = 0; index < places; ++index) {
    const std::size_t row = index / columns;
    const Rect cell =
        Rect{area.x + side * static_cast<float>(index % columns), area.y + side * static_cast<float>(row), side, side}
            .inset(side / 14);
    if (!latest[index]) {
      canvas.fill(cell, frame.theme.raised.faded(0.5F), size::kCellRadius);
      continue;
    }
    const CacheFilm::Visit& visit = film.visits()[*latest[index]];
    const Color color = frame.theme.owner(visit.array.value_or(0));
    const bool is_recent = *latest[index] + recent >= count;
    canvas.fill(cell, is_recent ? color : frame.theme.half(color), size::kCellRadius);
    if (!is_recent || !is_cache) continue;
    if (visit.evicts) canvas.outline(cell, frame.theme.waste, size::kCellRadius, size::kLine);
    cell_label(canvas, cell, visit.hits ? "•" : visit.evicts ? "×" : "+", frame.theme.on_color);
  }
}

}  // namespace

void paint_cache(const Frame& frame, Rect area, const CacheFilm& film, float played) {
  Canvas& canvas = frame.canvas;
  const std::size_t count =
      std::clamp<std::size_t>(std::llround(played * static_cast<float>(film.visits().size())), 1, film.visits().size());
  const CacheFilm::Visit& now = film.visits()[count - 1];
  Rect key = area.cut_bottom(size::kHeading);
  key.cut_right(
      canvas.text(key, "+ arrives   • hits   × evicts another", font::kSmall, frame.theme.muted, Align::Right) +
      size::kPad);
  std::set<std::size_t> arrays;
  for (const CacheFilm::Visit& visit : film.visits()) {
    if (visit.array) arrays.insert(*visit.array);
  }
  for (const std::size_t array : arrays) {
    const std::string& name = frame.launch().arrays[array].name;
    if (canvas.text_width(name, font::kSmall) + size::kControl < key.w)
      legend(canvas, key, frame.theme.owner(array), name);
  }
  const auto add_fact = [&](Rect& side, std::string_view label, const std::string& value) {
    fact(canvas, side.cut_bottom(size::kTextRow), label, value, font::kBody, frame.theme.text);
  };

  Rect cache = panel(canvas, area.column(0, 2, size::kPad));
  heading(canvas, cache, "In L1, by itself");
  fitted_text(canvas, cache.cut_top(size::kTextRow),
              fmt::format("The block's share: {} of 128 bytes", counted(film.capacity(), "line")), font::kSmall,
              frame.theme.muted);
  add_fact(cache, "Fetched from L2", bytes_text(now.fetched_sectors * kSectorBytes));
  add_fact(cache, "Hits, and evictions", fmt::format("{}, {}", grouped(now.hit_count), grouped(now.eviction_count)));
  paint_lines(frame, cache.inset(0, size::kGap), film, &CacheFilm::Visit::slot, std::min(film.capacity(), film.lines()),
              count);

  Rect shared = panel(canvas, area.column(1, 2, size::kPad));
  heading(canvas, shared, "In shared memory, by hand");
  const bool fits = film.lines() <= film.capacity();
  fitted_text(canvas, shared.cut_top(size::kTextRow),
              fits ? "Each line once, and kept" : "Each line once; too many to keep, so tile by tile", font::kSmall,
              frame.theme.muted);
  add_fact(shared, "Fetched from L2", bytes_text(now.distinct_sectors * kSectorBytes));
  add_fact(shared, "Lines", grouped(now.line_count));
  paint_lines(frame, shared.inset(0, size::kGap), film, &CacheFilm::Visit::line,
              std::min(kMostDrawnLines, film.lines()), count);
}

}  // namespace wg::viz
