#include "viz/views/lessons/lesson_chart.h"

#include <cmath>

#include "core/explain/wording.h"
#include "viz/widgets/plot.h"

namespace wg::viz {
namespace {

constexpr Font kTitleFont{Face::Bold, 42};
constexpr Font kLabelFont{Face::Regular, 38};
constexpr Font kValueFont{Face::Bold, 38};
constexpr float kMostBarPitch = 150;
constexpr float kCurveZoom = 1.7F;
constexpr float kTickPitch = 80;

double greatest(const LessonPage& page) {
  double most = 0;
  for (const auto& [label, value] : page.points) most = std::max(most, value.number);
  return most;
}

/// A bar that is named after a memory space has its colour.
Color bar_color(const Theme& theme, std::string_view label) {
  for (const Space space : {Space::Shared, Space::Local, Space::Constant, Space::Global}) {
    if (label.starts_with(space_name(space))) return theme.of(space);
  }
  return theme.control;
}

void draw_bars(Canvas& canvas, Rect area, const LessonPage& page) {
  float label_width = 0;
  float value_width = 0;
  for (const auto& [label, value] : page.points) {
    label_width = std::max(label_width, std::min(area.w / 2, canvas.text_width(label, kLabelFont)));
    value_width = std::max(value_width, canvas.text_width(value.text, kValueFont));
  }
  const auto count = static_cast<float>(page.points.size());
  const float pitch = std::min(kMostBarPitch, area.h / count);
  area = area.centered(area.w, pitch * count);
  for (const auto& [label, value] : page.points) {
    Rect row = area.cut_top(pitch).inset(0, pitch / 6);
    canvas.text(row.cut_left(label_width), label, kLabelFont, canvas.theme().text, Align::Right);
    row.cut_left(size::kTextRow);
    const float length = (row.w - value_width - size::kPad) * fraction(value.number, greatest(page));
    canvas.fill(row.cut_left(std::max(size::kLine, length)), bar_color(canvas.theme(), label), size::kRadius);
    row.cut_left(size::kGap + size::kTight);
    canvas.text(row, value.text, kValueFont, canvas.theme().text);
  }
}

void draw_curve(Canvas& canvas, Rect outer, const LessonPage& page) {
  const Canvas::Zoom zoom(canvas, outer, kCurveZoom);
  const Rect area = zoom.area().inset(size::kGap);
  Curve curve{.count = page.points.size(), .color = canvas.theme().global, .has_markers = true};
  const auto every = static_cast<std::size_t>(std::ceil(kTickPitch * static_cast<float>(curve.count) / area.w));
  for (std::size_t index = 0; index < curve.count; ++index) {
    curve.add(index, page.points[index].second.number);
    if (index % every == 0) curve.x_ticks.push_back({static_cast<double>(index), page.points[index].first});
  }
  const double most = std::max(1.0, greatest(page));
  const double step = std::pow(10, std::floor(std::log10(most)));
  for (int tick = 0; (tick - 1) * step < most; ++tick)
    curve.y_ticks.push_back({tick * step, short_number(tick * step)});
  const CurveArea plot = curve_plot(canvas, area, curve);
  const Pointer pointer = canvas.pointer(plot.area);
  if (!pointer.hovered) return;
  const auto& [label, value] = page.points[plot.index_at(pointer.position.x)];
  canvas.set_tooltip(label + ": " + value.text);
}

}  // namespace

void draw_chart(Canvas& canvas, Rect area, const Chart& chart, const LessonPage& page) {
  area = area.inset(size::kControl, size::kPad);
  canvas.paragraph(area, chart.title, kTitleFont, canvas.theme().text);
  area.cut_top(size::kPad);
  chart.curve.empty() ? draw_bars(canvas, area, page) : draw_curve(canvas, area, page);
}

}  // namespace wg::viz
