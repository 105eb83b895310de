#include "viz/widgets/plot.h"

#include "core/explain/wording.h"

namespace wg::viz {
namespace {

constexpr float kShadeOpacity = 0.22F;

void paint_marker(Canvas& canvas, Point at, Color color) {
  const float side = 2 * size::kLine + size::kHair;
  canvas.fill(Rect{at.x, at.y, 0, 0}.centered(side, side), color, side / 2);
}

void paint_spread(Canvas& canvas, Point low, Point high) {
  const Color color = canvas.theme().muted;
  canvas.line(low, high, color, size::kHair);
  for (const Point end : {low, high})
    canvas.line({end.x - size::kRadius / 2, end.y}, {end.x + size::kRadius / 2, end.y}, color, size::kHair);
}

}  // namespace

void time_plot(Canvas& canvas, Rect area, const TimeSeries& series, Color color) {
  const Theme& theme = canvas.theme();
  const double end = std::max(1.0, series.times.back());
  const double top = std::max({1.0, series.ceiling, std::ranges::max(series.values)});
  const std::string top_label = grouped(static_cast<std::uint64_t>(top));
  const Rect x_labels = area.cut_bottom(font::kSmall.size);
  const Rect y_labels = area.cut_left(canvas.text_width(top_label, font::kTiny) + size::kHair);
  area.cut_left(size::kTight);
  area.cut_top(font::kTiny.size / 2);
  const auto place = [&](double time, double value) {
    return Point{area.x + area.w * fraction(time, end), area.bottom() - area.h * fraction(value, top)};
  };
  for (const float y : {area.y, area.bottom()}) canvas.fill({area.x, y, area.w, canvas.pixel()}, theme.faint);
  canvas.text({y_labels.x, area.y, y_labels.w, 0}, top_label, font::kTiny, theme.muted, Align::Right);
  const Rect under{area.x, x_labels.y, area.w, x_labels.h};
  canvas.text(under, "0", font::kTiny, theme.muted);
  canvas.text(under, series.end_label, font::kTiny, theme.muted, Align::Right);

  std::vector<Point> points(series.times.size());
  std::ranges::transform(series.times, series.values, points.begin(), place);
  canvas.shade(points, area.bottom(), color.faded(kShadeOpacity));
  canvas.lines(points, color, size::kLine);
  if (series.cursor) canvas.line(place(*series.cursor, 0), place(*series.cursor, top), theme.selection, size::kLine);
}

CurveArea curve_plot(Canvas& canvas, Rect area, const Curve& curve) {
  const CurveArea plot =
      CurveArea::of(curve.count, curve.y_ticks.empty() ? 0 : curve.y_ticks.back().at, curve.band_height, area);
  paint_curve(canvas, plot, curve);
  return plot;
}

void paint_curve(Canvas& canvas, const CurveArea& plot, const Curve& curve) {
  const Theme& theme = canvas.theme();
  const Rect area = plot.area;
  const Rect x_labels = plot.x_labels;
  const Rect y_labels = plot.y_labels;
  canvas.fill(area, theme.background, size::kCellRadius);
  for (const Curve::Tick& tick : curve.y_ticks) {
    const float y = plot.place(0, tick.at).y;
    canvas.fill({area.x, y, area.w, canvas.pixel()}, theme.raised);
    canvas.text({y_labels.x, y, y_labels.w, 0}, tick.label, font::kTiny, theme.muted, Align::Right);
  }
  for (const Curve::Tick& tick : curve.x_ticks) {
    const Rect label = Rect{plot.place(tick.at, 0).x, x_labels.y, 0, x_labels.h};
    canvas.text(label.centered(CurveArea::kTickLabelWidth, x_labels.h), tick.label, font::kTiny, theme.muted,
                Align::Center);
  }
  std::vector<Point> stretch;
  for (std::size_t i = 0; i < curve.indices.size(); ++i) {
    const double index = curve.indices[i];
    stretch.push_back(plot.place(index, curve.amounts[i]));
    if (curve.has_markers) paint_marker(canvas, stretch.back(), curve.color);
    if (!curve.lows.empty()) paint_spread(canvas, plot.place(index, curve.lows[i]), plot.place(index, curve.highs[i]));
    // The line breaks where there is no amount, so that it claims none.
    if (i + 1 < curve.indices.size() && curve.indices[i + 1] == index + 1) continue;
    canvas.lines(stretch, curve.color, curve.has_markers ? 2 : size::kLine);
    stretch.clear();
  }
}

Color HeatMap::color_at(std::size_t cell) const {
  const std::size_t low = std::min(static_cast<std::size_t>(places[cell]), ramp.size() - 2);
  return ramp[low].toward(ramp[low + 1], places[cell] - static_cast<float>(low));
}

void heat_map(Canvas& canvas, Rect area, const HeatMap& map) {
  const std::size_t rows = map.places.size() / map.columns;
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t column = 0; column < map.columns; ++column)
      canvas.fill(area.row(row, rows).column(column, map.columns), map.color_at(row * map.columns + column));
  }
}

}  // namespace wg::viz
