#include "viz/widgets/plot.h"

#include <imgui.h>
#include <implot.h>

#include <array>
#include <bit>

#include "core/explain/wording.h"

namespace wg::viz {
namespace {

constexpr double kHeadroom = CurveArea::kHeadroom;
constexpr float kTickLabelWidth = CurveArea::kTickLabelWidth;

ImVec4 to_imgui(Color color) { return ImGui::ColorConvertU32ToFloat4(std::bit_cast<ImU32>(color)); }

void label_ends(ImAxis axis, double end, const std::string& label, double headroom = kHeadroom) {
  const std::array ticks{0.0, end};
  const std::array labels{"0", label.c_str()};
  ImPlot::SetupAxisLimits(axis, 0, end * headroom, ImPlotCond_Always);
  ImPlot::SetupAxisTicks(axis, ticks.data(), static_cast<int>(ticks.size()), labels.data());
}

/// If it returns true, ImPlot::EndPlot() must follow.
bool begin_plot(Canvas& canvas, const char* id, Rect area) {
  const Theme& theme = canvas.theme();
  ImPlotStyle& style = ImPlot::GetStyle();
  style.PlotPadding = {0, 0};
  style.PlotMinSize = {0, 0};
  style.PlotBorderSize = 0;
  style.Colors[ImPlotCol_PlotBg] = to_imgui(theme.panel.faded(0));
  style.Colors[ImPlotCol_AxisText] = to_imgui(theme.muted);
  style.Colors[ImPlotCol_AxisGrid] = to_imgui(theme.faint);
  const Rect at = canvas.to_window(area);
  ImGui::SetCursorScreenPos({at.x, at.y});
  return ImPlot::BeginPlot(id, {at.w, at.h}, ImPlotFlags_CanvasOnly | ImPlotFlags_NoInputs | ImPlotFlags_NoFrame);
}

}  // namespace

void time_plot(Canvas& canvas, const char* id, Rect area, const TimeSeries& series, Color color) {
  const Theme& theme = canvas.theme();
  canvas.push_font(font::kTiny);
  if (begin_plot(canvas, id, area)) {
    constexpr ImPlotAxisFlags kAxis = ImPlotAxisFlags_NoTickMarks | ImPlotAxisFlags_NoHighlight;
    ImPlot::SetupAxes(nullptr, nullptr, kAxis, kAxis);
    const double end = std::max(1.0, series.times.back());
    const double top = std::max({1.0, series.ceiling, std::ranges::max(series.values)});
    const float overhang = canvas.text_width(series.end_label, font::kTiny) / 2 / (area.w - kTickLabelWidth);
    label_ends(ImAxis_X1, end, series.end_label, std::max(kHeadroom, 1.0 / (1 - std::min(overhang, 0.5F))));
    label_ends(ImAxis_Y1, top, grouped(static_cast<std::uint64_t>(top)));
    const auto count = static_cast<int>(series.times.size());
    const float weight = size::kLine / canvas.window_unit();
    ImPlot::SetNextFillStyle(to_imgui(color), 0.22F);
    ImPlot::PlotShaded("area", series.times.data(), series.values.data(), count);
    ImPlot::SetNextLineStyle(to_imgui(color), weight);
    ImPlot::PlotLine("line", series.times.data(), series.values.data(), count);
    if (series.cursor) {
      ImPlot::SetNextLineStyle(to_imgui(theme.selection), weight);
      ImPlot::PlotInfLines("cursor", &*series.cursor, 1);
    }
    ImPlot::EndPlot();
  }
  ImGui::PopFont();
}

CurveArea curve_plot(Canvas& canvas, const char* id, Rect area, const Curve& curve) {
  const CurveArea plot =
      CurveArea::of(curve.count, curve.y_ticks.empty() ? 0 : curve.y_ticks.back().at, curve.band_height, area);
  paint_curve(canvas, id, plot, curve);
  return plot;
}

void paint_curve(Canvas& canvas, const char* id, const CurveArea& plot, const Curve& curve) {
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
    canvas.text(Rect{plot.place(tick.at, 0).x, x_labels.y, 0, x_labels.h}.centered(kTickLabelWidth, x_labels.h),
                tick.label, font::kTiny, theme.muted, Align::Center);
  }
  if (!begin_plot(canvas, id, area)) return;
  ImPlot::SetupAxes(nullptr, nullptr, ImPlotAxisFlags_NoDecorations, ImPlotAxisFlags_NoDecorations);
  ImPlot::SetupAxesLimits(-0.5, static_cast<double>(curve.count) - 0.5, 0, plot.top, ImPlotCond_Always);
  const ImVec4 color = to_imgui(curve.color);
  // The line breaks where there is no amount, so that it claims none.
  for (std::size_t first = 0, end = 1; first < curve.indices.size(); first = end++) {
    while (end < curve.indices.size() && curve.indices[end] == curve.indices[end - 1] + 1) ++end;
    const auto count = static_cast<int>(end - first);
    ImPlot::SetNextLineStyle(color, (curve.has_markers ? 2 : size::kLine) / canvas.window_unit());
    if (curve.has_markers)
      ImPlot::SetNextMarkerStyle(ImPlotMarker_Circle, size::kLine / canvas.window_unit(), color, 1, color);
    ImPlot::PlotLine("line", &curve.indices[first], &curve.amounts[first], count);
  }
  std::vector<double> below(curve.lows.size());
  std::vector<double> above(curve.lows.size());
  for (std::size_t i = 0; i < below.size(); ++i) {
    below[i] = curve.amounts[i] - curve.lows[i];
    above[i] = curve.highs[i] - curve.amounts[i];
  }
  ImPlot::SetNextErrorBarStyle(to_imgui(theme.muted), size::kRadius / canvas.window_unit(),
                               size::kHair / canvas.window_unit());
  ImPlot::PlotErrorBars("spread", curve.indices.data(), curve.amounts.data(), below.data(), above.data(),
                        static_cast<int>(below.size()));
  ImPlot::EndPlot();
}

Color HeatMap::color_at(std::size_t cell) const {
  const std::size_t low = std::min(static_cast<std::size_t>(places[cell]), ramp.size() - 2);
  return ramp[low].toward(ramp[low + 1], places[cell] - static_cast<float>(low));
}

void heat_map(Canvas& canvas, const char* id, Rect area, const HeatMap& map) {
  // ImPlot keeps a colour map for good, under its name.
  std::string name;
  std::vector<ImU32> keys;
  for (const Color color : map.ramp) name += std::to_string(keys.emplace_back(std::bit_cast<ImU32>(color))) + " ";
  if (ImPlot::GetColormapIndex(name.c_str()) < 0)
    ImPlot::AddColormap(name.c_str(), keys.data(), static_cast<int>(keys.size()), false);
  if (!begin_plot(canvas, id, area)) return;
  ImPlot::SetupAxes(nullptr, nullptr, ImPlotAxisFlags_NoDecorations, ImPlotAxisFlags_NoDecorations);
  ImPlot::SetupAxesLimits(0, 1, 0, 1, ImPlotCond_Always);
  ImPlot::PushColormap(name.c_str());
  ImPlot::PlotHeatmap("map", map.places.data(), static_cast<int>(map.places.size() / map.columns),
                      static_cast<int>(map.columns), 0, static_cast<double>(keys.size() - 1), nullptr);
  ImPlot::PopColormap();
  ImPlot::EndPlot();
}

}  // namespace wg::viz
