#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "viz/views/speed/speed_pictures.h"
#include "viz/widgets/controls.h"

namespace wg::viz {
namespace {

constexpr float kRoofAxisWidth = 150;
constexpr float kRoofDot = 22;

/// A flop in a nanosecond is a GFLOP/s.
std::string flops_text(double per_ns) {
  return per_ns >= 1000 ? short_number(per_ns / 1000) + " TFLOP/s" : fmt::format("{:.3g} GFLOP/s", per_ns);
}

void paint_roof_axes(const Frame& frame, Rect plot, const Roofline& roofline) {
  Canvas& canvas = frame.canvas;
  const int x_step = 1 + (roofline.most_x - roofline.least_x) / 8;
  const int y_step = 1 + (roofline.most_y - roofline.least_y) / 8;
  for (int power = roofline.least_x; power <= roofline.most_x; power += x_step) {
    const float x = roofline.place(plot, std::pow(10.0, power), 1).x;
    canvas.fill({x, plot.y, size::kHair, plot.h}, frame.theme.raised);
    canvas.text(Rect{x, plot.bottom() + size::kTextRow, 0, 0}.centered(100, size::kTextRow),
                fmt::format("{:g}", std::pow(10.0, power)), font::kSmall, frame.theme.muted, Align::Center);
  }
  for (int power = roofline.least_y; power <= roofline.most_y; power += y_step) {
    const float y = roofline.place(plot, 1, std::pow(10.0, power)).y;
    canvas.fill({plot.x, y, plot.w, size::kHair}, frame.theme.raised);
    fitted_text(canvas, {plot.x - kRoofAxisWidth - size::kGap, y - size::kTextRow / 2, kRoofAxisWidth, size::kTextRow},
                flops_text(std::pow(10.0, power)), font::kTiny, frame.theme.muted, Align::Right);
  }
}

}  // namespace

void paint_roofline(const Frame& frame, Rect area, const Roofline& roofline) {
  Canvas& canvas = frame.canvas;
  Rect key = area.cut_top(size::kHeading);
  legend(canvas, key, frame.theme.global, fmt::format("DRAM: {} GB/s", grouped(std::llround(roofline.bytes_per_ns))),
         Swatch::Underline);
  legend(canvas, key, frame.theme.working,
         fmt::format("{}: {}", roofline.is_of_doubles ? "doubles" : "floats", flops_text(roofline.peak_flops_per_ns)),
         Swatch::Underline);
  for (const bool is_measured : {true, false}) {
    if (std::ranges::count(roofline.points, is_measured, &RoofPoint::is_measured) > 0)
      legend(canvas, key, frame.theme.text, is_measured ? "measured time" : "estimated time",
             is_measured ? Swatch::Dot : Swatch::Hollow);
  }
  canvas.text(area.cut_bottom(size::kTextRow), "Operations for each byte that DRAM moves, modelled", font::kSmall,
              frame.theme.muted, Align::Center);
  area.cut_bottom(size::kHeading + size::kGap);
  area.cut_left(kRoofAxisWidth + size::kGap);
  area.cut_right(size::kHeading);
  area.cut_top(size::kPad);
  paint_roof_axes(frame, area, roofline);
  const auto on_roof = [&](double x) { return roofline.place(area, x, roofline.roof_at(x)); };
  canvas.line(on_roof(std::pow(10.0, roofline.least_x)), on_roof(roofline.ridge()), frame.theme.global, size::kTight);
  canvas.line(on_roof(roofline.ridge()), on_roof(std::pow(10.0, roofline.most_x)), frame.theme.working, size::kTight);
  canvas.begin_layer();
  std::vector<Rect> taken;
  for (const RoofPoint& point : roofline.points) {
    const Point at = roofline.place(area, point.flops_per_byte, point.flops_per_ns);
    taken.push_back(Rect{at.x, at.y, 0, 0}.centered(kRoofDot, kRoofDot));
  }
  for (std::size_t index = 0; index < roofline.points.size(); ++index) {
    const RoofPoint& point = roofline.points[index];
    const Rect dot = taken[index];
    const bool is_selected = point.launch == frame.navigator.launch();
    const Color color = is_selected                 ? frame.theme.accent
                        : point.launch->begin.trial ? frame.theme.muted
                                                    : frame.theme.text;
    point.is_measured ? canvas.fill(dot, color, kRoofDot / 2) : canvas.outline(dot, color, kRoofDot / 2, size::kTight);
    const Font font = is_selected ? font::kTitle : font::kSmall;
    const float width = canvas.text_width(point.label, font) + size::kHair;
    for (const float x : {dot.right() + size::kGap, dot.x - size::kGap - width}) {
      const Rect label{x, dot.center().y - size::kTextRow / 2, width, size::kTextRow};
      const auto is_in_the_way = [&](Rect other) { return !other.clipped_to(label).empty(); };
      if (label.x < area.x || label.right() > area.right() || std::ranges::any_of(taken, is_in_the_way)) continue;
      canvas.text(taken.emplace_back(label), point.label, font, color);
      break;
    }
    const Pointer pointer = canvas.pointer(dot);
    if (pointer.hovered) {
      canvas.set_tooltip(fmt::format("{}: {} operations a byte, {}", point.label, short_number(point.flops_per_byte),
                                     flops_text(point.flops_per_ns)));
    }
    if (!pointer.clicked) continue;
    const LaunchBegin& begin = point.launch->begin;
    begin.trial ? frame.ask(action::SelectTrial{begin.launch}) : frame.ask(action::SelectLaunch{begin.launch});
  }
}

}  // namespace wg::viz
